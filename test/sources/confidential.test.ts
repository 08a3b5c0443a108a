import { expect, test } from "vitest";
import { type Muster, startMuster } from "../support/muster.ts";
import { SECRET, upload } from "../support/sources.ts";

const TITLE = "Invoices can be read without signing in";
const WORD = "Zanzibar";

interface Issue {
  minute: number;
  confidential: boolean;
  closed?: boolean;
}

const timeOf = ({ minute }: Issue) => `2027-01-04T08:${minute}:00Z`;
const textOf = ({ confidential }: Issue) => (confidential ? `The way in is ${WORD}.` : "Seen on staging.");

function gitlab(issue: Issue) {
  const project = { id: 1, web_url: "https://gitlab.com/shop/cart" };
  const { confidential, closed } = issue;
  const [updated_at, state] = [timeOf(issue), closed ? "closed" : "opened"];
  const item = { iid: 7, title: TITLE, description: textOf(issue), confidential, state, updated_at };
  const note = { id: issue.minute, note: textOf(issue), updated_at };
  return [
    { object_kind: "issue", project, object_attributes: item },
    { object_kind: "note", project, issue: item, object_attributes: note },
  ];
}

function jira(issue: Issue) {
  const place = { id: "100", key: "SHOP-7", self: "https://shop.atlassian.net/rest/api/2/issue/100" };
  const [updated, status] = [timeOf(issue), { name: issue.closed ? "Done" : "To Do" }];
  const security = issue.confidential ? { name: "Staff" } : null;
  const fields = { summary: TITLE, description: textOf(issue), status, security, updated };
  const comment = { id: issue.minute, body: textOf(issue), updated };
  return [
    { webhookEvent: "jira:issue_updated", issue: { ...place, fields } },
    { webhookEvent: "comment_created", issue: { ...place, fields: { summary: TITLE } }, comment },
  ];
}

async function startTeam(recordsOf: (issue: Issue) => object[]) {
  const muster = await startMuster();
  const ravi = await muster.join("ravi");
  const statusesFor = async (api?: Muster["api"]) => (await muster.tasks(api)).map(({ status }) => status);
  /** Gives the statuses of the tasks that the source's member sees, and of those that another does. */
  const send = async (issue: Issue) => {
    for (const record of recordsOf(issue)) await upload(muster, record);
    return [await statusesFor(), await statusesFor(ravi)];
  };
  const ownersOfWord = async () => {
    const rows = await muster.sql`
      select distinct owner from signals where strpos(body, ${WORD}) > 0 or position(${Buffer.from(WORD)} in raw) > 0`;
    return rows.map(({ owner }) => owner);
  };
  return { muster, ravi, send, ownersOfWord };
}

const trackers = Object.entries({ GitLab: gitlab, Jira: jira });

test.each(trackers)(
  "a confidential issue of %s and its comments are private until it is public",
  async (_, records) => {
    const { send, ownersOfWord } = await startTeam(records);
    expect(await send({ minute: 20, confidential: true })).toEqual([["todo"], []]);
    expect(await ownersOfWord()).toEqual(["mina"]);
    expect(await send({ minute: 10, confidential: false })).toEqual([["todo"], []]);
    expect(await send({ minute: 30, confidential: false })).toEqual([["todo"], ["todo"]]);
    expect(await send({ minute: 40, confidential: false, closed: true })).toEqual([["done"], ["done"]]);
  },
);

test.each(trackers)(
  "a shared issue of %s that becomes confidential tells the team only its state",
  async (_, records) => {
    const { muster, ravi, send, ownersOfWord } = await startTeam(records);
    await send({ minute: 10, confidential: false });
    expect(await send({ minute: 20, confidential: true })).toEqual([["todo"], ["todo"]]);
    expect(await send({ minute: 30, confidential: true, closed: true })).toEqual([["done"], ["done"]]);
    expect(await send({ minute: 40, confidential: true })).toEqual([["todo"], ["todo"]]);
    expect(await ownersOfWord()).toEqual(["mina"]);
    expect(await ravi("task_show", { id: "MU-1" })).toMatchObject({ title: TITLE, description: "Seen on staging." });
    expect(await upload(muster, records({ minute: 40, confidential: true }))).toBe(0);
  },
);

test("a source that was added as shared shares its confidential issues", async () => {
  const { muster, ravi } = await startTeam(gitlab);
  const { url } = await muster.api("source_add", { type: "gitlab", secret: SECRET, shared: true });
  const body = JSON.stringify(gitlab({ minute: 10, confidential: true })[0]);
  await fetch(url as string, { method: "POST", body, headers: { "x-gitlab-token": SECRET } }).then(muster.settled);
  expect(await muster.tasks(ravi)).toMatchObject([{ title: TITLE }]);
});
