import { get } from "node:http";
import { createClient } from "@muster/schema/client";
import { operations } from "@muster/schema/operations/index";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";

test("health and the API's description need no token, and the queue board does", async () => {
  const muster = await startMuster({ worker: false });
  const statusOf = async (path: string) => (await fetch(muster.url + path)).status;
  expect(
    await Promise.all(["/healthz", "/readyz", "/openapi.json", "/docs", "/queues", "/tasks"].map(statusOf)),
  ).toEqual([200, 200, 200, 200, 401, 401]);
  const { queues } = await (await muster.fetch("/queues/api/queues")).json();
  expect(queues.map(({ name }) => name)).toEqual([
    ...["ingest", "extract", "fuse", "audit", "rank", "plan"],
    ...["outline", "research", "summarize", "critique", "safety", "evaluate"],
    ...["webhooks", "polls", "reviews"],
  ]);
  const { paths } = await (await muster.fetch("/openapi.json")).json();
  const described = Object.values(paths).flatMap((path) => Object.values(path).map(({ operationId }) => operationId));
  expect(described.filter(Boolean).sort()).toEqual(Object.keys(operations).sort());
});

test("a token works within its scope until it is revoked, and is stored only as a hash", async () => {
  const muster = await startMuster({ worker: false });
  const { id, token } = await muster.api("token_create", { name: "dashboard", scope: "read" });
  const dashboard = createClient({ url: muster.url, token });
  expect(await dashboard("member_me", {})).toMatchObject({ name: "dashboard", kind: "agent" });
  await expect(dashboard("task_capture", { text: "x" })).rejects.toMatchObject({ code: "forbidden" });
  expect(JSON.stringify(await muster.sql`select * from tokens`)).not.toContain(token);
  await muster.api("token_revoke", { id });
  await expect(dashboard("member_me", {})).rejects.toMatchObject({ code: "unauthorized" });
});

test("an admin's token can act as an agent, but not as a person, and no other token can", async () => {
  const muster = await startMuster({ worker: false });
  const ravi = await muster.join("ravi");
  const me = (token: string, actor: string) =>
    createClient({ url: muster.url, token, headers: { "muster-actor": actor } })("member_me", {});
  expect(await me(muster.token, "coder")).toMatchObject({ name: "coder", kind: "agent", scope: "write" });
  await expect(me(muster.token, "ravi")).rejects.toMatchObject({ code: "forbidden" });
  await expect(me(ravi.token, "coder")).rejects.toMatchObject({ code: "forbidden" });
});

test("a sign-in link gives a session once", async () => {
  const muster = await startMuster({ worker: false });
  const { sign_in_url } = await muster.api("member_add", { name: "ravi" });
  const body = JSON.stringify({ code: sign_in_url?.split("=")[1] });
  const signIn = () =>
    fetch(`${muster.url}/session`, { method: "POST", headers: { "content-type": "application/json" }, body });
  const cookie = (await signIn()).headers.getSetCookie()[0].split(";")[0];
  expect(await (await fetch(`${muster.url}/me`, { headers: { cookie } })).json()).toMatchObject({
    name: "ravi",
    scope: "write",
  });
  expect((await signIn()).status).toBe(401);
});

test("a foreign Origin or Host is refused", async () => {
  const muster = await startMuster({ worker: false });
  expect((await muster.fetch("/tasks", { headers: { origin: "https://example.com" } })).status).toBe(403);
  expect((await muster.fetch("/tasks", { headers: { origin: muster.url } })).status).toBe(200);
  const response = await new Promise((resolve) =>
    get(`${muster.url}/healthz`, { headers: { host: "example.com" } }, resolve),
  );
  expect(response.resume().statusCode).toBe(403);
});

test("the longest search fits in a request, in any script", async () => {
  const { api } = await startMuster({ worker: false });
  expect(await api("task_search", { q: "語".repeat(10_000) })).toMatchObject({ items: [] });
});

test("the API's document allows the null that a retry gets for a secret", async () => {
  const muster = await startMuster({ worker: false });
  const { paths } = await (await muster.fetch("/openapi.json")).json();
  const { schema } = paths["/tasks/{id}/claim"].post.responses[200].content["application/json"];
  expect(schema.properties.claim_token.type).toEqual(["string", "null"]);
});

test("an uploaded file becomes a run", async () => {
  const muster = await startMuster();
  const form = new FormData();
  form.set("file", new Blob([JSON.stringify([issue(1), issue(2)])]), "anything.bin");
  const response = await muster.fetch("/runs", { method: "POST", body: form });
  expect(response.status).toBe(202);
  expect((await muster.api("run_show", { id: (await response.json()).id, wait: 60 })).counts.created).toBe(2);
});

test("a bad request is refused with its cause", async () => {
  const muster = await startMuster({ worker: false });
  const post = (body: string) => ({ method: "POST", headers: { "content-type": "application/json" }, body });
  const cases = [
    ["/tasks?limit=5000", undefined, 400, /^limit: /],
    ["/tasks?cursor=x", undefined, 400, /^cursor: /],
    ["/tasks?cursor=1_1_0000-01-01T00:00:00Z_1", undefined, 400, /^cursor: /],
    ["/tasks?due=9999-12-31", undefined, 400, /^due: .*years/],
    ["/plans/9999-12-31", undefined, 400, /^date: .*years/],
    ["/plans/soon", undefined, 400, /^date: .*such as/],
    ["/tasks?due=soon", undefined, 400, /^due: .*such as/],
    ["/tasks", post('{"title": "a", "due": "0001-01-01T00:00:00+05:00"}'), 400, /^due: .*years/],
    ["/tasks/seven", undefined, 400, /MU-7/],
    ["/tasks/%E0%A4", undefined, 400, /not a valid url/],
    [`/tasks/${"7".repeat(200)}`, undefined, 400, /length/],
    [`/tasks/search?q=${"ü".repeat(30_000)}`, undefined, 431, /128 KiB/],
    ["/runs", { ...post("{}"), headers: { "content-type": "multipart/form-data" } }, 400, /Boundary/],
    ["/runs", { ...post("--a\r\ncut"), headers: { "content-type": "multipart/form-data; boundary=a" } }, 400, /upload/],
    ["/nowhere", undefined, 404, /GET \/nowhere/],
    ["/capture", post("{"), 400, /JSON/],
    ["/capture", post('{"text": "a", "severity": {"toString": 1}}'), 400, /^severity: /],
    ["/runs", post(JSON.stringify({ signals: Array(1001).fill(1) })), 400, /^signals: .*1000/],
    ["/runs", post(`{"signals": ${"[".repeat(5000)}${"]".repeat(5000)}}`), 400, /nested/],
  ] as const;
  for (const [path, init, status, message] of cases) {
    const response = await muster.fetch(path, init);
    expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringMatching(message)]);
  }
});

test("a reader of the journal misses no event that commits late", async () => {
  const muster = await startMuster({ worker: false });
  const follow = async (after?: { position: number }) =>
    (await muster.api("event_list", { cursor: after && String(after.position) })).items;
  const early = await muster.sql.begin(async (sql) => {
    await sql`insert into events (type, at, interface, data) values ('slow.commit', now(), 'rest', '{}')`;
    await muster.api("member_add", { name: "ravi" });
    return { events: await follow() };
  });
  expect(early.events).toMatchObject([{ type: "member.added", actor: "mina", interface: "rest" }]);
  expect(await follow(early.events[0])).toMatchObject([{ type: "slow.commit" }]);
});
