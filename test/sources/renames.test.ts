import { describe, expect, test } from "vitest";
import { type Muster, startMuster } from "../support/muster.ts";
import { startGithub } from "../support/services.ts";
import { addPoller, githubIssue, pollAfter, startService, statuses, upload } from "../support/sources.ts";

const time = (minute: number) => `2027-01-04T08:${minute}:00.000Z`;
const GATEWAY = "https://api.atlassian.com/ex/jira/0b6e";

/** An item of a service: `place` is its project's name, and `id` what the service knows it by. */
interface Item {
  place: string;
  id: number;
  title: string;
  created: string;
  at: string;
  closed: boolean;
}

const first: Item = { place: "shop", id: 41, title: "Refunds fail", created: time(10), at: time(20), closed: false };

function jira({ place, id, title, created, at, closed }: Item, site = "https://shop.atlassian.net", more = {}) {
  const status = { statusCategory: { key: closed ? "done" : "new" } };
  const fields = { summary: title, created, updated: at, status, ...more };
  return { id: String(id), key: `${place.toUpperCase()}-7`, self: `${site}/rest/api/2/issue/${id}`, fields };
}

function forgeIssue({ title, created, at, closed }: Item) {
  return { title, created_at: created, updated_at: at, state: closed ? "closed" : "open" };
}

function github(item: Item, host = "github.com") {
  const html_url = `https://${host}/${item.place}/cart/issues/7`;
  return { ...forgeIssue(item), number: 7, node_id: `I_${item.id}`, html_url };
}

const services: Record<string, (item: Item) => object> = {
  Jira: jira,
  Linear: ({ place, id, title, created, at, closed }) => ({
    ...{ id: `uuid-${id}`, identifier: `${place.toUpperCase()}-7`, title, createdAt: created, updatedAt: at },
    url: `https://linear.app/acme/issue/${place.toUpperCase()}-7`,
    state: { type: closed ? "completed" : "unstarted" },
  }),
  GitHub: github,
  GitLab: (item) => ({
    object_kind: "issue",
    project: { id: item.id, web_url: `https://gitlab.com/${item.place}/cart` },
    object_attributes: { ...forgeIssue(item), iid: 7 },
  }),
  Gitea: (item) => ({
    sender: { login: "ravi", username: "ravi" },
    repository: { id: item.id, html_url: `https://git.example.com/${item.place}/cart` },
    issue: { ...forgeIssue(item), number: 7 },
  }),
};

const allStatuses = async (muster: Muster) => (await muster.tasks()).map(({ status }) => status);
const forgetStableIds = (muster: Muster) => muster.sql`update signals set stable = null`;

describe.each(Object.entries(services))("an item of %s", (_, record) => {
  test("that moves stays one task under its first id, and a new item with its old name is another", async () => {
    const muster = await startMuster();
    await upload(muster, record(first));
    const [{ signals: before }] = await muster.tasks();
    expect(await upload(muster, record({ ...first, place: "ops" }))).toBe(1);
    expect(await upload(muster, record(first))).toBe(0);
    await upload(muster, record({ ...first, id: 42, title: "Add a logo", created: time(30), at: time(30) }));
    await upload(muster, record({ ...first, place: "ops", at: time(40), closed: true }));
    expect(await statuses(muster)).toEqual({ "Refunds fail": "done", "Add a logo": "todo" });
    expect((await muster.api("task_show", { id: "MU-1" })).signals).toMatchObject([{ id: before[0]?.id }]);
  });

  test("that was stored with no stable id is known as it was, moved or not, and is not overwritten", async () => {
    const muster = await startMuster();
    await upload(muster, record(first));
    await forgetStableIds(muster);
    expect(await upload(muster, record(first))).toBe(0);
    await forgetStableIds(muster);
    await upload(muster, record({ ...first, id: 42, title: "Add a logo", created: time(30), at: time(30) }));
    await upload(muster, record({ ...first, place: "ops", at: time(40), closed: true }));
    expect(await statuses(muster)).toEqual({ "Refunds fail": "done", "Add a logo": "todo" });
  });
});

test("an item that comes under two names in runs at the same time is one task", async () => {
  const muster = await startMuster();
  await Promise.all(["shop", "ops", "pay", "web"].map((place) => upload(muster, github({ ...first, place }))));
  expect(await muster.tasks()).toHaveLength(1);
});

test("a later name finds an item for why and forget, but erases nothing on a guess", async () => {
  const muster = await startMuster();
  const second = { ...first, id: 42, title: "Add a logo", created: time(30), at: time(30) };
  const named = (project: string) => `shop.atlassian.net/${project}-7`;
  await upload(muster, jira(first));
  await upload(muster, jira({ ...first, place: "ops" }));
  expect(await muster.api("signal_why", { id: named("OPS") })).toMatchObject({ items: [{ id: named("SHOP") }] });
  await upload(muster, jira({ ...first, place: "pay", at: time(25) }));
  await upload(muster, jira({ ...second, place: "web" }));
  await upload(muster, jira({ ...second, place: "ops", at: time(40) }));
  await expect(muster.api("forget", { id: named("OPS") })).rejects.toThrow(`${named("SHOP")} and ${named("WEB")}`);
  expect(await muster.api("forget", { id: named("PAY") })).toMatchObject({ signals: 1, tasks_erased: 1 });
  expect(await statuses(muster)).toEqual({ "Add a logo": "todo" });
});

test("two sites and two forges that count alike keep their items apart", async () => {
  const muster = await startMuster();
  const closed = { ...first, at: time(30), closed: true };
  await upload(muster, [jira(first), github(first)]);
  await upload(muster, [jira(closed, "https://other.atlassian.net"), github(closed, "git.example.com")]);
  const states = await muster.sql`select state from signals order by id`;
  expect(states.map(({ state }) => state)).toEqual(["open", "open", "done", "done"]);
});

test("every key that an issue has had leads to it, and its comments do not double", async () => {
  const muster = await startMuster();
  const comment = { comment: { comments: [{ id: "3", body: "Seen again today.", created: time(15) }] } };
  for (const [index, place] of ["shop", "ops", "pay"].entries()) {
    await upload(muster, jira({ ...first, place, at: time(20 + index) }, undefined, comment));
  }
  const ask = (key: string, id: number) => ({
    source: "chat",
    id,
    kind: "message",
    body: `@mina can you look into ${key}?`,
  });
  await upload(muster, ["SHOP-7", "OPS-7", "PAY-7"].map(ask));
  expect((await muster.tasks()).map(({ signals }) => signals.length)).toEqual([5]);
  await upload(muster, { source: "jira", id: "shop.atlassian.net/OPS-7", kind: "issue", title: "Over", state: "done" });
  expect(await allStatuses(muster)).toEqual(["done"]);
});

test("an issue that was stored under two names closes under both", async () => {
  const muster = await startMuster();
  await upload(muster, github(first));
  await muster.sql`update signals set stable = '{"id": "node:other"}'`;
  await upload(muster, github({ ...first, place: "ops" }));
  await forgetStableIds(muster);
  await upload(muster, github({ ...first, place: "ops", at: time(30), closed: true }));
  expect(await allStatuses(muster)).toEqual(["done", "done"]);
});

test("a Jira issue is one task by its site and by the gateway, and links to its site", async () => {
  const muster = await startMuster();
  await upload(muster, jira(first, GATEWAY));
  await upload(muster, jira({ ...first, at: time(30) }));
  await upload(muster, jira({ ...first, at: time(40), closed: true }, GATEWAY));
  const url = "https://shop.atlassian.net/browse/SHOP-7";
  expect(await muster.tasks()).toMatchObject([{ status: "done", signals: [{ url }] }]);
  await upload(muster, jira({ ...first, title: "Add a logo", created: time(11) }, `${GATEWAY}-other`));
  expect(await muster.tasks()).toHaveLength(2);
});

test("a poller that goes through Jira's gateway names issues after their site", async () => {
  const answers = {
    myself: { self: `${GATEWAY}/rest/api/2/user` },
    serverInfo: { baseUrl: "https://shop.atlassian.net" },
    jql: { issues: [jira(first, GATEWAY)] },
  };
  const service = await startService(({ url }) => ({ body: answers[url.pathname.split("/").at(-1)] }));
  const muster = await startMuster();
  await addPoller(muster, "jira-poll", { url: service.url, email: "mina@example.com" });
  expect(await muster.tasks()).toMatchObject([{ signals: [{ id: "shop.atlassian.net/SHOP-7" }] }]);
});

test("an open issue that moves out of a Jira poller's projects is followed until it closes", async () => {
  let issues = [jira(first), { ...jira({ ...first, id: 42, title: "Add a logo" }), key: "SHOP-8" }];
  const service = await startService(({ url }) => {
    const jql = url.searchParams.get("jql") ?? "";
    const ids = /^id in \((.*?)\) AND project not in \("SHOP"\)/.exec(jql)?.[1]?.split(", ");
    if (ids?.some((id) => !issues.some((issue) => issue.id === id))) return { status: 400 };
    const found = issues.filter(({ id, key }) => (key.startsWith("SHOP") ? !ids : ids?.includes(id)));
    return { body: { issues: found } };
  });
  const muster = await startMuster();
  await addPoller(muster, "jira-poll", { url: service.url, projects: "SHOP" });
  issues = [jira({ ...first, place: "ops", at: time(30), closed: true })];
  await pollAfter(muster);
  expect(await statuses(muster)).toEqual({ "Refunds fail": "done", "Add a logo": "todo" });
});

test("an open issue that moves out of a Linear poller's teams is followed until it closes", async () => {
  let item = first;
  const service = await startService(({ body }) => {
    const { id, team } = JSON.parse(body).variables.filter;
    const isFound = item.place === "shop" ? team.key.in : id?.in.includes("uuid-41");
    return { body: { data: { issues: { nodes: isFound ? [services.Linear(item)] : [], pageInfo: {} } } } };
  });
  const muster = await startMuster();
  await addPoller(muster, "linear-poll", { url: service.url, teams: "SHOP" });
  item = { ...first, place: "ops", at: time(30), closed: true };
  await pollAfter(muster);
  expect(await allStatuses(muster)).toEqual(["done"]);
});

test("a check that failed before its repository was renamed closes when it passes", async () => {
  const muster = await startMuster();
  const run = (name: string, conclusion: string) => ({
    sender: { login: "ravi" },
    repository: { id: 5, html_url: `https://github.com/shop/${name}`, default_branch: "main" },
    workflow_run: { name: "CI", head_branch: "main", event: "push", conclusion },
  });
  await upload(muster, run("cart", "failure"));
  await forgetStableIds(muster);
  await upload(muster, run("basket", "success"));
  expect(await allStatuses(muster)).toEqual(["done"]);
});

test("what is mine on GitHub stays open when its repository is renamed, or cannot be read for a while", async () => {
  const mine = { assignee: { login: "mina-k" }, node_id: "I_1" };
  const items = new Map([[1, githubIssue(1, mine)]]);
  const [muster, service] = await Promise.all([startMuster(), startGithub(items)]);
  await addPoller(muster, "github-mine", { url: service.url });
  const renamed = { ...mine, html_url: "https://github.com/shop/basket/issues/1" };
  items.set(1, githubIssue(1, { ...renamed, updated_at: "2027-01-04T09:10:00Z" }));
  await pollAfter(muster);
  items.delete(1);
  await pollAfter(muster);
  expect(await allStatuses(muster)).toEqual(["todo"]);
  items.set(1, githubIssue(1, { ...renamed, state: "closed", updated_at: "2027-01-04T09:20:00Z" }));
  await pollAfter(muster);
  expect(await allStatuses(muster)).toEqual(["done"]);
});
