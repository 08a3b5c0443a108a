import { HOUR, MINUTE } from "@muster/schema";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { type Muster, startMuster } from "../support/muster.ts";
import { type GithubItem, githubLimit, startGithub, startJira, startLinear } from "../support/services.ts";
import {
  addGithubHook,
  addHook,
  addPoller,
  githubEvent,
  githubIssue,
  githubPull,
  pollAfter,
  pollDueSources,
  sign,
  sourceOf,
  statuses,
  upload,
} from "../support/sources.ts";

const LATER = "2027-01-04T09:10:00Z";
const byNumber = (items: GithubItem[]) => new Map(items.map((item) => [item.number, item]));
const countOpen = async (muster: Muster) => (await muster.api("task_list", {})).items.length;

async function expectOneTaskEach(muster: Muster, count: number) {
  expect((await muster.tasks()).map(({ signals }) => signals.length)).toEqual(Array(count).fill(1));
}

test("a GitHub issue by poller, webhook and file is one task, and only the first poll is an import", async () => {
  const old = githubIssue(5, { updated_at: "2025-01-01T00:00:00Z", created_at: "2025-01-01T00:00:00Z" });
  const items = byNumber([...range(1, 5).map((number) => githubIssue(number)), old]);
  const comments: { updated_at: string }[] = [];
  const [muster, github] = await Promise.all([startMuster(), startGithub(items, comments)]);
  await addPoller(muster, "github-repo", { repo: "shop/cart", url: github.url });
  await (await addGithubHook(muster))(githubEvent({ action: "edited", issue: githubIssue(1, { body: "Edited." }) }));
  await upload(muster, [githubIssue(1), githubIssue(2)]);
  await expectOneTaskEach(muster, 5);

  const issue_url = "https://api.github.com/repos/shop/cart/issues/3";
  const html_url = "https://github.com/shop/cart/issues/3#issuecomment-7";
  comments.push({ ...{ issue_url, html_url, body: "Also in Firefox." }, updated_at: LATER });
  items.set(2, githubIssue(2, { state: "closed", updated_at: LATER }));
  items.set(6, githubIssue(6, { updated_at: LATER }));
  await pollAfter(muster);
  expect(await statuses(muster)).toMatchObject({ "Coupon 2 is ignored": "done", "Coupon 5 is ignored": "backlog" });
  expect((await muster.tasks()).find(({ title }) => title.includes("3"))?.signals).toHaveLength(2);
  const { items: events } = await muster.api("event_list", { limit: 1000 });
  const created = events.filter(({ type }) => type === "task.created");
  expect(created.map(({ data }) => data.imported ?? false)).toEqual([true, true, true, true, true, false]);

  await pollAfter(muster);
  const countRuns = async () => (await muster.sql`select from tallies where (counts ->> 'signals')::int > 0`).length;
  const before = await countRuns();
  await pollAfter(muster);
  expect(await countRuns()).toBe(before);
});

test("a poll that meets GitHub's limit waits for its reset, and goes on from that page", async () => {
  const [muster, github] = await Promise.all([
    startMuster(),
    startGithub(byNumber(range(1, 6).map((n) => githubIssue(n)))),
  ]);
  github.interrupt(/page=2/, githubLimit());
  await addPoller(muster, "github-repo", { repo: "shop/cart", url: github.url });
  await pollAfter(muster, 58 * MINUTE);
  expect([github.requests.length, await countOpen(muster)]).toEqual([2, 2]);
  expect(await sourceOf(muster, "github-repo")).toMatchObject({ status: "waiting" });

  await pollAfter(muster, 3 * MINUTE);
  expect(github.requests[2]?.url.searchParams.get("page")).toBe("2");
  expect([await countOpen(muster), (await sourceOf(muster, "github-repo"))?.status]).toEqual([5, "ok"]);
});

test("of several workers only one polls, and the lease of one that died runs out", async () => {
  const [muster, github] = await Promise.all([startMuster({ worker: false }), startGithub(new Map())]);
  await addPoller(muster, "github-mine", { url: github.url });
  const requestsOfRivals = async () => {
    github.requests.length = 0;
    muster.advance(HOUR);
    await Promise.all(range(4).map(() => pollDueSources(muster)));
    return github.requests.length;
  };
  expect(await requestsOfRivals()).toBe(2);
  await muster.sql`update sources set lease = gen_random_uuid(), leased_until = now() + interval '1 minute'`;
  expect(await requestsOfRivals()).toBe(0);
  await muster.sql`update sources set leased_until = now()`;
  expect(await requestsOfRivals()).toBe(2);
});

test("what is mine on GitHub is followed until it closes or goes away", async () => {
  const assignee = { login: "mina-k" };
  const mine = range(1, 5).map((number) => githubIssue(number, { assignee }));
  const items = byNumber([...mine, githubIssue(8), githubPull(9, { requested_reviewers: [assignee] })]);
  const [muster, github] = await Promise.all([startMuster(), startGithub(items)]);
  const countMine = async () =>
    (await muster.api("task_list", {})).items.filter((task) => task.assignee === "mina").length;
  await addPoller(muster, "github-mine", { url: github.url });
  expect(await countMine()).toBe(5);

  items.set(1, githubIssue(1, { assignee, state: "closed", updated_at: LATER }));
  github.interrupt(/issues\/2$/, { status: 410 });
  items.delete(2);
  items.set(3, githubIssue(3, { updated_at: LATER }));
  items.set(9, githubPull(9, { updated_at: LATER }));
  await pollAfter(muster);
  expect(await countMine()).toBe(1);
  items.set(3, githubIssue(3, { state: "closed", updated_at: "2027-01-04T09:20:00Z" }));
  await addPoller(muster, "github-mine", { url: github.url }, { replace: true });
  expect(await statuses(muster)).toMatchObject({
    "Coupon 1 is ignored": "done",
    "Coupon 2 is ignored": "dismissed",
    "Coupon 3 is ignored": "done",
    "Coupon 4 is ignored": "todo",
  });
});

function jiraIssue(number: number, key = "new", updated = "2027-01-04T02:00:00.000-0600") {
  const fields = { summary: `Invoice ${number} is sent twice`, updated, status: { statusCategory: { key } } };
  return { key: `SHOP-${number}`, self: `https://jira.example.com/rest/api/2/issue/${number}`, fields };
}

test.each([
  ["Cloud", "mina@example.com"],
  ["Data Center", undefined],
])("an issue of Jira %s by poller, webhook and file is one task", async (_, email) => {
  const issues = range(5).map((number) => jiraIssue(number));
  const [muster, jira] = await Promise.all([startMuster(), startJira(issues, email)]);
  const settings = { url: jira.url, projects: "SHOP", ...(email && { email }) };
  // The mark of the page at which the limit falls has expired by the time that it lifts.
  jira.interrupt(/(Token|startAt)=2/, { status: 429, headers: { "retry-after": "600" } });
  jira.interrupt(/(Token|startAt)=2/, { status: 400 });
  await addPoller(muster, "jira-poll", settings);
  expect(await countOpen(muster)).toBe(2);
  await pollAfter(muster);
  const send = await addHook(muster, "jira", (body) => ({ "x-hub-signature": `sha256=${sign(body)}` }));
  await send({ webhookEvent: "jira:issue_updated", issue: jiraIssue(1, "indeterminate") });
  await upload(muster, { issues });
  await expectOneTaskEach(muster, 5);

  issues[0] = jiraIssue(0, "done", LATER);
  await pollAfter(muster);
  expect(await countOpen(muster)).toBe(4);
  await addPoller(muster, "jira-poll", settings, { secret: "expired", replace: true });
  expect(await sourceOf(muster, "jira-poll")).toMatchObject({
    status: "failing",
    last_error: expect.stringMatching(/401/),
  });
});

function linearIssue(number: number, type = "unstarted", updatedAt = "2027-01-04T08:00:00.000Z") {
  const url = `https://linear.app/shop/issue/ENG-${number}/slow-report`;
  return { identifier: `ENG-${number}`, title: `Report ${number} is slow`, url, updatedAt, state: { type } };
}

test("a Linear issue by poller, webhook and file is one task", async () => {
  const issues = range(5).map((number) => linearIssue(number));
  const [muster, linear] = await Promise.all([startMuster(), startLinear(issues)]);
  linear.interrupt(/"after":"2"/, {
    status: 400,
    headers: { "x-ratelimit-requests-reset": String(Date.now() + 10 * MINUTE) },
    body: { errors: [{ extensions: { code: "RATELIMITED" } }] },
  });
  await addPoller(muster, "linear-poll", { url: linear.url });
  await pollAfter(muster, 9 * MINUTE);
  expect(await countOpen(muster)).toBe(2);
  await pollAfter(muster, 2 * MINUTE);
  const send = await addHook(muster, "linear", (body) => ({ "linear-signature": sign(body) }));
  const event = { action: "update", type: "Issue", data: linearIssue(1, "started"), webhookTimestamp: Date.now() };
  expect((await send(event)).status).toBe(200);
  await upload(muster, { data: { issues: { nodes: issues } } });
  await expectOneTaskEach(muster, 5);

  issues[0] = linearIssue(0, "completed", LATER);
  await pollAfter(muster);
  expect(await countOpen(muster)).toBe(4);
});
