import { expect, test } from "vitest";
import { type Muster, startMuster } from "../support/muster.ts";
import { githubEvent, githubIssue, githubPull, statuses, upload } from "../support/sources.ts";

const time = (minute: number) => `2027-01-04T08:${minute}:00Z`;
const REVIEW = "Review: Rework basket 9";

const asPull = (minute: number, logins: string[]) =>
  githubEvent({
    pull_request: githubPull(9, { updated_at: time(minute), requested_reviewers: logins.map((login) => ({ login })) }),
  });
const asIssue = (minute: number, fields = {}) =>
  githubEvent({
    action: "milestoned",
    issue: githubPull(9, { updated_at: time(minute), base: undefined, pull_request: { url: "" }, ...fields }),
  });

test("a pull request keeps its reviewers when it comes as an issue, and loses them when it says so", async () => {
  const muster = await startMuster();
  await upload(muster, asPull(10, ["mina"]));
  expect([await upload(muster, asIssue(10)), await upload(muster, asPull(10, ["mina"]))]).toEqual([0, 0]);
  await upload(muster, asIssue(20, { milestone: { due_on: "2027-01-08T08:00:00Z" } }));
  expect((await muster.tasks()).find(({ title }) => title === REVIEW)).toMatchObject({
    status: "todo",
    due: "2027-01-08",
  });
  await upload(muster, asPull(30, []));
  expect(await statuses(muster)).toMatchObject({ [REVIEW]: "dismissed" });
});

test("a fuller view that comes late gives what the newer one lacked, and nothing else", async () => {
  const muster = await startMuster();
  await upload(muster, asIssue(30, { milestone: { due_on: "2027-01-08T08:00:00Z" } }));
  expect([await upload(muster, asPull(20, ["mina"])), await upload(muster, asPull(10, ["ravi"]))]).toEqual([1, 0]);
  const reviews = (await muster.tasks()).filter(({ title }) => title === REVIEW);
  expect(reviews).toMatchObject([{ assignee: "mina", due: "2027-01-08" }]);
});

const sentryIssue = {
  id: "42",
  shortId: "SHOP-2A",
  title: "TypeError",
  assignedTo: { name: "mina" },
  lastSeen: time(10),
};

test.each([
  [
    "gh with few fields",
    githubIssue(1, { assignee: { login: "mina" } }),
    { number: 1, title: "Edited", url: githubIssue(1).html_url, updatedAt: time(20) },
  ],
  [
    "a Jira search for few fields",
    { key: "SHOP-1", fields: { summary: "Slow", updated: time(10), assignee: { name: "mina" } } },
    { key: "SHOP-1", fields: { summary: "Edited", updated: time(20) } },
  ],
  [
    "Sentry's alert about an error",
    sentryIssue,
    { action: "triggered", installation: {}, data: { event: { issue_id: "42", title: "Edited", datetime: time(20) } } },
  ],
])("%s leaves an item its assignee", async (_, full, partial) => {
  const muster = await startMuster();
  await upload(muster, full);
  expect([await upload(muster, partial), await upload(muster, partial)]).toEqual([1, 0]);
  expect(await muster.tasks()).toMatchObject([{ title: "Edited", assignee: "mina" }]);
});

test("Linear's webhook, which has no relations, lifts no blocker", async () => {
  const muster = await startMuster();
  const issue = (number: number, title: string) => ({ identifier: `ENG-${number}`, title, updatedAt: time(10) });
  const inverseRelations = { nodes: [{ type: "blocks", issue: { identifier: "ENG-1" } }] };
  await upload(muster, [issue(1, "Add a table"), { ...issue(2, "Ship reports"), inverseRelations }]);
  const data = { ...issue(2, "Edited"), updatedAt: time(20) };
  await upload(muster, { action: "update", type: "Issue", organizationId: "o", data });
  expect((await muster.tasks()).find(({ title }) => title === "Edited")?.blocked_by).toHaveLength(1);
});

const said = {
  channel: "C1",
  user: "U1",
  ts: "1799049600.000100",
  text: "<@U9> please restart the search indexer today",
};
const slackEvent = (event: object) => ({ type: "event_callback", event });
const mention = slackEvent({ ...said, type: "app_mention" });
const message = (channel_type: string) => slackEvent({ ...said, type: "message", channel_type });
const counts = async (muster: Muster) => [
  (await muster.tasks()).length,
  (await muster.tasks(await muster.join("ravi"))).length,
];

test.each([
  ["alone is private", [mention], [1, 0]],
  ["in a private channel is one private task", [mention, message("group")], [1, 0]],
  ["before its public message is one shared task", [mention, message("channel")], [1, 1]],
  ["beside its public message is one shared task", [[mention, message("channel")]], [1, 1]],
])("a mention of the app %s", async (_, files, expected) => {
  const muster = await startMuster();
  for (const file of files) await upload(muster, file);
  expect(await counts(muster)).toEqual(expected);
});

test("of a message that the team has, a mention is no news, an edit of unknown privacy stays private, and a deletion counts", async () => {
  const muster = await startMuster();
  await upload(muster, message("channel"));
  expect(await upload(muster, mention)).toBe(0);
  const edited = { ...said, type: "app_mention", text: `${said.text}, says Zanzibar`, edited: { ts: "1799049700.0" } };
  await upload(muster, slackEvent(edited));
  const ravi = await muster.join("ravi");
  expect(await muster.tasks()).toHaveLength(1);
  expect(JSON.stringify(await ravi("task_show", { id: "MU-1" }))).not.toContain("Zanzibar");
  const deletion = {
    type: "message",
    subtype: "message_deleted",
    channel: "C1",
    ts: "1799049800.0",
    deleted_ts: said.ts,
  };
  await upload(muster, slackEvent(deletion));
  expect(await muster.tasks(ravi)).toMatchObject([{ status: "dismissed" }]);
});
