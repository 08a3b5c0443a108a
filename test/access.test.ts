import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { tools } from "@muster/api/mcp/tools";
import { redeemSignIn } from "@muster/core/members/tokens";
import { DAY, scopes } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import { mapValues, uniq } from "es-toolkit";
import { expect, onTestFinished, test } from "vitest";
import { connect, overHttp } from "./support/mcp.ts";
import { issue, type Muster, startMuster } from "./support/muster.ts";
import { mail } from "./support/queue.ts";

const LET_IN = {
  anyone: ["none", "capture", "read", "write", "admin"],
  member: ["capture", "read", "write", "admin"],
  capture: ["capture", "write", "admin"],
  read: ["read", "write", "admin"],
  write: ["write", "admin"],
  admin: ["admin"],
  /** It wants another proof than a token. */
  nobody: [],
};

/** Who is let in, and a valid body. `TASK` stands wherever a task can be named. */
type Rule = [who: keyof typeof LET_IN, body?: object, only?: "people"];

const routes: Record<string, Rule> = {
  "GET /": ["anyone"],
  "GET /assets/nothing.js": ["anyone"],
  "GET /healthz": ["anyone"],
  "GET /readyz": ["anyone"],
  "GET /openapi.json": ["anyone"],
  "GET /docs": ["anyone"],
  "POST /session": ["nobody", { code: "wrong" }],
  "DELETE /session": ["anyone"],
  "POST /hooks/github": ["nobody", {}],
  "POST /mcp": ["member", { jsonrpc: "2.0", id: 1, method: "ping" }],
  "GET /mcp": ["member"],
  "DELETE /mcp": ["member"],
  "GET /queues": ["admin"],
  "GET /metrics": ["read"],
  "GET /export": ["read"],
  "GET /export?all=true": ["admin"],
  "POST /restore": ["admin"],

  "POST /capture": ["capture", { text: "Renew the permits" }],
  "POST /capture/resolve": ["capture", { client_key: "permits" }],
  "POST /runs": ["write", { signals: [] }],
  "GET /runs": ["read"],
  "GET /runs/series": ["read"],
  "GET /runs/R-99999": ["read"],
  "POST /runs/R-99999/retry": ["write"],
  "POST /runs/R-99999/cancel": ["write"],
  "GET /rejects": ["read"],
  "POST /rejects/99999/replay": ["write"],
  "DELETE /rejects/99999": ["write"],
  "POST /mutes": ["write", { alert: "TASK", until: "1d" }, "people"],
  "GET /mutes": ["read"],
  "POST /forget": ["write", { id: "nothing" }, "people"],

  "GET /tasks?parent=TASK": ["read"],
  "GET /tasks/next": ["read"],
  "GET /tasks/search?q=TASK": ["read"],
  "GET /tasks/digest": ["read"],
  "GET /tasks/TASK": ["read"],
  "GET /tasks/TASK/passages": ["read"],
  "GET /tasks/TASK/why": ["read"],
  "GET /signals/why?id=nothing": ["read"],
  "GET /inbox": ["read"],
  "POST /tasks": ["write", { title: "Call back", parent: "TASK", discovered_from: "TASK", blocked_by: ["TASK"] }],
  "PATCH /tasks": ["write", { ids: ["TASK"], urgency: "low" }],
  "PATCH /tasks/TASK": ["write", { urgency: "low" }],
  "POST /tasks/TASK/done": ["write"],
  "POST /tasks/TASK/dismiss": ["write"],
  "POST /tasks/TASK/reopen": ["write"],
  "POST /tasks/TASK/accept": ["write"],
  "POST /tasks/TASK/snooze": ["write", { until: "1d" }],
  "POST /tasks/TASK/promote": ["write"],
  "POST /tasks/TASK/comments": ["write", { text: "Seen" }],
  "POST /tasks/TASK/depend": ["write", { on: "TASK" }],
  "POST /tasks/TASK/link": ["write", { to: "TASK", kind: "related" }],
  "POST /tasks/TASK/split": ["write", { subtasks: [{ title: "First" }] }],
  "POST /tasks/TASK/merge": ["write", { into: "TASK" }],
  "POST /tasks/TASK/unmerge": ["write"],
  "POST /tasks/TASK/share": ["write"],
  "POST /tasks/TASK/goal": ["write", { goal: null }],
  "POST /tasks/TASK/claim": ["write"],
  "POST /tasks/TASK/release": ["write"],
  "POST /tasks/TASK/fail": ["write"],
  "POST /tasks/claim-next": ["write"],
  "POST /undo": ["write"],

  "GET /plans/today?member=ravi": ["read"],
  "GET /plans/today/week?member=ravi": ["read"],
  "POST /plans/today/pins": ["write", { task_id: "TASK", start: "2027-01-04T14:00:00Z" }],
  "DELETE /plans/today/pins/TASK": ["write"],
  "POST /goals": ["write", { title: "Grow" }],
  "GET /goals": ["read"],
  "GET /goals/G-99999": ["read"],
  "PATCH /goals/G-99999": ["write", { title: "Grow" }],
  "POST /approvals": ["write", { kind: "deploy", title: "Ship", payload: 1, task: "TASK" }],
  "GET /approvals?task=TASK": ["read"],
  "GET /approvals/AP-99999": ["read"],
  "POST /approvals/AP-2/approve": ["write", {}, "people"],
  "POST /approvals/AP-2/reject": ["write", {}, "people"],
  "POST /approvals/AP-99999/consume": ["write", { payload: 1 }],
  "POST /approvals/AP-99999/withdraw": ["write"],

  "GET /events?task=TASK": ["read"],
  "GET /events/stream": ["read"],
  "GET /overview": ["read"],
  "GET /warnings": ["read"],
  "POST /chat": ["read", { text: "Why is TASK ranked where it is?" }],
  "POST /research": ["write", { question: "Why is the export slow?" }],
  "GET /research?task=TASK": ["read"],
  "GET /research/R-99999": ["read"],
  "POST /evals": ["admin", { groups: ["edge"] }],
  "GET /model": ["read"],
  "GET /model/calls": ["admin"],
  "GET /decisions?task=TASK": ["admin"],

  "GET /me": ["read"],
  "GET /members": ["read"],
  "POST /members": ["admin", { name: "noor" }],
  "POST /members/merge": ["admin", { name: "nobody", into: "me" }],
  "POST /sign-ins": ["read", {}, "people"],
  "POST /sign-ins?member=ravi": ["admin", {}, "people"],
  "GET /tokens": ["admin"],
  "POST /tokens": ["admin", { name: "ci", scope: "read" }],
  "POST /tokens?member=ravi": ["admin", { name: "laptop", scope: "read" }, "people"],
  "DELETE /tokens/99999": ["admin"],
  "GET /settings": ["read"],
  "GET /settings/default-weights": ["read"],
  "PATCH /settings": ["admin", { key_customers: [] }],
  "GET /sources": ["read"],
  "POST /sources": ["admin", { type: "gitea" }],
  "DELETE /sources/nothing": ["admin"],
  "GET /webhooks": ["admin"],
  "POST /webhooks": ["admin"],
  "GET /webhooks/nothing/log": ["admin"],
  "POST /webhooks/nothing/replay": ["admin"],
  "DELETE /webhooks/nothing": ["admin"],
};

/** Under these, libraries add routes of their own. Each must let in just those whom the first does. */
const MOUNTS = ["/docs", "/queues"];

const mcpTools: Record<string, Rule> = {
  task_digest: ["read"],
  task_next: ["read"],
  task_list: ["read", { parent: "TASK" }],
  task_search: ["read", { q: "TASK" }],
  task_show: ["read", { id: "TASK" }],
  plan_show: ["read", { member: "ravi" }],
  agent_list: ["read"],
  task_capture: ["capture", { text: "Renew the permits" }],
  task_add: ["write", { text: "Call back", parent: "TASK", discovered_from: "TASK" }],
  task_edit: ["write", { id: "TASK", urgency: "low" }],
  task_claim: ["write", { id: "TASK" }],
  task_done: ["write", { id: "TASK" }],
  task_dismiss: ["write", { id: "TASK" }],
  task_release: ["write", { id: "TASK" }],
  task_fail: ["write", { id: "TASK" }],
  task_comment: ["write", { id: "TASK", text: "Seen" }],
  task_promote: ["write", { id: "TASK" }],
  task_depend: ["write", { task: "TASK", on: "TASK" }],
  task_plan: ["write", { id: "TASK", subtasks: [{ title: "First" }] }],
  task_merge: ["write", { id: "TASK", into: "TASK" }],
  approval_request: ["write", { kind: "deploy", title: "Ship", payload: 1, task: "TASK" }],
  approval_list: ["read", { task: "TASK" }],
  approval_status: ["read", { id: "AP-99999" }],
  approval_consume: ["write", { id: "AP-99999", payload: 1 }],
  approval_withdraw: ["write", { id: "AP-99999" }],
  goal_list: ["read"],
  goal_show: ["read", { id: "G-99999" }],
  goal_link: ["write", { id: "TASK", goal: null }],
};

const [PRIVATE, SHARED, MISSING] = ["MU-1", "MU-2", "MU-99999"];

/** A store with Ravi's private task and a shared one, and no worker left to change it. */
async function startStore() {
  const registered: { method: string; url: string }[] = [];
  const watch = ({ fastify }) =>
    fastify.addHook("onRoute", ({ method, url }) => {
      for (const one of [method].flat()) if (one !== "HEAD") registered.push({ method: one, url });
    });
  subscribe("fastify.initialization", watch);
  onTestFinished(() => void unsubscribe("fastify.initialization", watch));
  const muster = await startMuster({ worker: false });
  const worker = muster.addWorker();
  const ravi = await muster.join("ravi");
  await muster.run([mail("m1", "Could you please send the contract to legal by Friday?", { to: ["ravi"] })], ravi);
  await muster.run([issue(1)]);
  await ravi("approval_request", { kind: "sign", title: "Sign", payload: 2, task: PRIVATE });
  await ravi("approval_request", { kind: "sign", title: "Sign", payload: 3 });
  await ravi("task_plan", { id: PRIVATE, subtasks: [{ title: "Find the draft" }] });
  await muster.api("source_add", { type: "github" });
  await muster.settled();
  await worker.stop();
  return { muster, ravi, registered };
}

async function callersOf(muster: Muster) {
  const callers = [{ kind: "person", scope: "none", token: "" }];
  for (const kind of ["person", "agent"] as const) {
    for (const scope of scopes)
      callers.push({ kind, scope, token: (await muster.join(`${scope} ${kind}`, kind, scope)).token });
  }
  return callers;
}

function request({ url }: Muster, token: string, route: string, body: object = {}) {
  const [method, path] = route.split(" ");
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    ...(token && { authorization: `Bearer ${token}` }),
  };
  return fetch(url + path, { method, headers, body: method === "GET" ? undefined : JSON.stringify(body) });
}

function naming<Value>(value: Value, taskAt: (place: number) => string): Value {
  let place = 0;
  return JSON.parse(JSON.stringify(value).replaceAll("TASK", () => taskAt(place++)));
}

function isRouteOf({ method, url }: { method: string; url: string }, row: string) {
  return new RegExp(
    `^${method} ${url.replace("*", ".+").replace(/:\w+/g, "(?:[^/?]*[A-Z\\d][^/?]*|today|nothing|github)")}(?:\\?|$)`,
  ).test(row);
}

const mountOf = ({ url }: { url: string }) => MOUNTS.find((mount) => url.startsWith(mount));

test("the table has every route of the running app, and the API's document has every route of ours", async () => {
  const { muster, registered } = await startStore();
  const ours = registered.filter((route) => !mountOf(route));
  expect(ours.filter((route) => !Object.keys(routes).some((row) => isRouteOf(route, row)))).toEqual([]);
  expect(Object.keys(routes).filter((row) => !registered.some((route) => isRouteOf(route, row)))).toEqual([]);

  const { paths } = await (await muster.fetch("/openapi.json")).json();
  const undescribed = ours.filter(({ url }) => !paths[url.replace(/:(\w+)/g, "{$1}")]);
  expect(uniq(undescribed.map(({ url }) => url))).toEqual(["/openapi.json", "/assets/*", "/"]);
});

test("each route lets in the scopes that it should, as person and as agent", async () => {
  const { muster, registered } = await startStore();
  const mounted = registered
    .filter(mountOf)
    .map(
      (route) => [`${route.method} ${route.url.replace(/:\w+|\*/g, "rank")}`, routes[`GET ${mountOf(route)}`]] as const,
    );
  for (const { kind, scope, token } of await callersOf(muster)) {
    for (const [route, [who, body, only]] of naming([...Object.entries(routes), ...mounted], () => MISSING)) {
      const response = await request(muster, token, route, body);
      await response.body?.cancel();
      const isLetIn = LET_IN[who].includes(scope) && !(only && kind === "agent");
      const refusal = scope === "none" || who === "nobody" ? 401 : 403;
      const outcome = [401, 403, 500].includes(response.status) ? response.status : "let in";
      expect.soft(outcome, `${route} as ${kind} with ${scope}`).toBe(isLetIn ? "let in" : refusal);
    }
  }
});

test("each MCP tool is listed for, and works for, the scopes that it should", async () => {
  const { muster } = await startStore();
  expect(Object.keys(mcpTools).sort()).toEqual(Object.keys(tools).sort());
  for (const { kind, scope, token } of (await callersOf(muster)).filter(({ token }) => token)) {
    const { client, call } = await connect(overHttp(muster.url, token));
    const listed = (await client.listTools()).tools.map(({ name }) => name);
    for (const [name, [who, given]] of Object.entries(naming(mcpTools, () => MISSING))) {
      const refusal = await call(name, given).then(() => "", String);
      const isLetIn = LET_IN[who].includes(scope);
      expect
        .soft(
          { isListed: listed.includes(name), works: !/scope|not found|unknown/i.test(refusal) },
          `${name} as ${kind} with ${scope}: ${refusal}`,
        )
        .toEqual({ isListed: isLetIn, works: isLetIn });
    }
  }
});

test("wherever an admin can name a task, another member's private one is as good as none", async () => {
  const { muster, ravi } = await startStore();
  const before = await ravi("task_show", { id: PRIVATE });
  const { call } = await connect(overHttp(muster.url, muster.token));
  const overRest = async (route: string, body?: object) => (await request(muster, muster.token, route, body)).text();
  const overMcp = (name: string, given?: object) => call(name, given).then(JSON.stringify, String);

  for (const [table, send] of [
    [routes, overRest],
    [mcpTools, overMcp],
  ] as const) {
    for (const [name, body] of Object.entries(mapValues(table, ([, body = {}]) => body))) {
      for (const place of JSON.stringify([name, body]).split("TASK").slice(1).keys()) {
        const answerFor = async (id: string) => {
          const answer = await send(...naming([name, body] as const, (at) => (at === place ? id : SHARED)));
          return answer.replace(new RegExp(`${id}\\b`, "g"), "TASK");
        };
        const [ofPrivate, ofMissing] = [await answerFor(PRIVATE), await answerFor(MISSING)];
        expect.soft(ofPrivate, name).toBe(ofMissing);
        expect.soft(ofMissing, name).not.toMatch(/"invalid"/);
      }
    }
  }
  expect(await ravi("task_show", { id: PRIVATE })).toEqual(before);
});

test("an agent with an admin's token gets no link for a person whom it adds", async () => {
  const muster = await startMuster({ worker: false });
  const agent = await muster.join("provisioner", "agent", "admin");
  expect(await agent("member_add", { name: "noor", aliases: ["nn"] })).toMatchObject({ sign_in_url: null });
  await expect(agent("token_create", { name: "NN", scope: "write" })).rejects.toMatchObject({ code: "forbidden" });
});

test("a person with private signals is told for a week of each token and link that an admin makes for them", async () => {
  const { muster, ravi } = await startStore();
  const told = async (as = ravi) => (await as("warning_list", {})).items.filter((line) => line.includes("acts as you"));
  expect(await told()).toEqual([]);
  const { id } = await muster.api("token_create", { name: "ravi", scope: "read" });
  await muster.api("sign_in_create", { member: "ravi" });
  await muster.api("token_revoke", { id });
  expect(await told()).toEqual(["sign-in link", "token"].map((what) => expect.stringContaining(`mina made a ${what}`)));
  expect(await told(muster.api)).toEqual([]);
  muster.advance(8 * DAY);
  expect(await told()).toEqual([]);
});

test("revoking a token also ends the links and sessions that were made with it, and no other session", async () => {
  const muster = await startMuster({ worker: false });
  const linkOf = async (token: string) =>
    (await createClient({ url: muster.url, token })("sign_in_create", {})).url.split("=")[1];
  const sessionOf = async (token: string) => redeemSignIn(muster.runtime, await linkOf(token));
  const { id, token } = await muster.api("token_create", { name: "mina", scope: "read" });
  const first = await sessionOf(token);
  const sessions = [first, await sessionOf(first), await sessionOf(muster.token)];
  const code = await linkOf(token);
  await muster.api("token_revoke", { id });
  expect((await request(muster, "", "POST /session", { code })).status).toBe(401);
  const answers = await Promise.all(sessions.map((session) => request(muster, session, "GET /me")));
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 200]);
});

test("a list of users in a file changes a member only if an admin sends it", async () => {
  const { api, join, settled } = await startMuster();
  const users = [{ id: "ci", name: "Mina", email: "mina@example.com" }];
  const aliasesAfter = async (as: typeof api) => {
    await as("run_start", { files: [{ name: "users.json", content: btoa(JSON.stringify(users)) }] });
    await settled();
    return (await api("member_list", { q: "mina" })).items[0].aliases;
  };
  const bot = await join("bot", "agent");
  expect(await aliasesAfter(bot)).toEqual([]);
  expect(JSON.stringify(await bot("run_list", {}))).toContain("Only an admin");
  expect(await aliasesAfter(api)).toContain("ci");
});
