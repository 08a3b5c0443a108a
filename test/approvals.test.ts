import { expireApprovals } from "@muster/core/approvals/approvals";
import { systemContext } from "@muster/core/runtime/system";
import { after, HOUR } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import { expect, test } from "vitest";
import { issue, NOW, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";

const payload = { service: "cart", commit: "9f2c" };
const deploy = { kind: "deploy", title: "Deploy the cart", payload };
const id = "AP-1";

async function withAgent(options = { worker: false }) {
  const muster = await startMuster(options);
  const journal = async (as = muster.api) =>
    (await as("event_list", { limit: 1000 })).items
      .filter(({ type }) => type.startsWith("approval."))
      .map(({ type, actor }) => `${type} ${actor}`);
  return { ...muster, journal, coder: await muster.join("coder", "agent") };
}

const refused = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

test("an agent asks, a person approves, and the agent uses the approval", async () => {
  const { api, coder, journal, warnings } = await withAgent();
  expect(await coder("approval_request", deploy)).toMatchObject({ id, status: "pending", requester: "coder" });
  await expect(coder("approval_consume", { id, payload })).rejects.toMatchObject(refused("conflict", "still pending"));
  expect(await warnings()).toEqual([expect.stringContaining("approval: AP-1.")]);
  await api("approval_approve", { id, note: "After lunch" });
  expect(await warnings()).toEqual([]);
  await coder("approval_consume", { id, payload: { commit: "9f2c", service: "cart" } });
  expect(await api("approval_show", { id })).toMatchObject({
    ...{ status: "approved", decided_by: "mina", note: "After lunch", payload },
    consumed_at: expect.any(String),
  });
  expect(await journal()).toEqual(["approval.requested coder", "approval.approved mina", "approval.consumed coder"]);
});

test("no agent decides, whatever its token, and no person decides their own request", async () => {
  const { api, coder, join, url, token } = await withAgent();
  await coder("approval_request", deploy);
  const standIn = createClient({ url, token, headers: { "muster-actor": "reviewer" } });
  for (const agent of [coder, standIn, await join("operator", "agent", "admin")]) {
    for (const decision of ["approval_approve", "approval_reject"] as const) {
      await expect(agent(decision, { id })).rejects.toMatchObject(refused("forbidden", "agents never decide"));
    }
  }
  const own = await api("approval_request", deploy);
  await expect(api("approval_approve", { id: own.id })).rejects.toMatchObject(refused("forbidden", "your own"));
  expect((await api("approval_list", { status: "pending" })).items).toHaveLength(2);
});

test("retries make one request, even at once and reworded, and a person can close it", async () => {
  const { api, coder } = await withAgent();
  const tries = Array.from({ length: 20 }, (_, n) => coder("approval_request", { ...deploy, title: `Try ${n}` }));
  const answers = await Promise.all(tries);
  expect(answers.map((answer) => answer.id)).toEqual(Array(20).fill(id));
  expect(answers.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
  await api("approval_reject", { id });
  await expect(coder("approval_consume", { id, payload })).rejects.toMatchObject(refused("conflict", "rejected"));
  expect((await coder("approval_request", deploy)).id).toBe("AP-2");
});

test("of rival decisions one holds, and of rival uses one succeeds", async () => {
  const { api, coder, join } = await withAgent();
  const ravi = await join("ravi");
  const successes = async (calls: Promise<unknown>[]) =>
    (await Promise.allSettled(calls)).filter(({ status }) => status === "fulfilled").length;
  await coder("approval_request", deploy);
  expect(await successes([api, ravi, api, ravi].map((person) => person("approval_approve", { id })))).toBe(1);
  expect(await successes(Array.from({ length: 20 }, () => coder("approval_consume", { id, payload })))).toBe(1);
  await expect(coder("approval_withdraw", { id })).rejects.toMatchObject(refused("conflict", "already used"));
});

test("an approval serves only its requester, and only for the very payload", async () => {
  const { api, coder, join } = await withAgent();
  const exact = { command: "rm a\0b" };
  await coder("approval_request", { ...deploy, payload: exact });
  await api("approval_approve", { id });
  for (const other of [{ command: "rm a\ufffdb" }, { ...exact, force: true }, JSON.stringify(exact)]) {
    await expect(coder("approval_consume", { id, payload: other })).rejects.toThrow(/another payload/);
  }
  const stranger = await join("stranger", "agent");
  await expect(stranger("approval_consume", { id, payload: exact })).rejects.toMatchObject({ code: "forbidden" });
  await expect(stranger("approval_withdraw", { id })).rejects.toMatchObject({ code: "forbidden" });
  expect((await coder("approval_consume", { id, payload: exact })).consumed_at).not.toBeNull();
});

test("past its expiry a request can be neither decided nor used, with or without a sweep", async () => {
  const { api, coder, advance, runtime, journal } = await withAgent();
  const expires_at = after(NOW, HOUR);
  for (const step of [1, 2, 3]) await coder("approval_request", { ...deploy, payload: { step }, expires_at });
  await Promise.all(["AP-2", "AP-3"].map((id) => api("approval_approve", { id })));
  await coder("approval_consume", { id: "AP-3", payload: { step: 3 } });
  advance(HOUR);
  await expect(api("approval_approve", { id })).rejects.toThrow(/expired/);
  await expect(coder("approval_consume", { id: "AP-2", payload: { step: 2 } })).rejects.toThrow(/expired/);
  expect((await api("approval_list", { status: "expired" })).items).toMatchObject([{ id: "AP-2" }, { id: "AP-1" }]);
  await expect(coder("approval_request", { ...deploy, expires_at })).rejects.toThrow(/has passed/);

  expect((await coder("approval_request", { ...deploy, payload: { step: 1 } })).id).toBe("AP-4");
  await expireApprovals(systemContext(runtime, "sweep"));
  expect((await journal()).filter((line) => line === "approval.expired null")).toHaveLength(2);
});

test("a person can take back an approval that is not yet used", async () => {
  const { api, coder } = await withAgent();
  await coder("approval_request", deploy);
  await api("approval_approve", { id });
  await api("approval_withdraw", { id });
  await expect(coder("approval_consume", { id, payload })).rejects.toThrow(/withdrawn/);
});

test("the decider is shown what is hidden in a title or payload", async () => {
  const { api, coder } = await withAgent();
  await coder("approval_request", { kind: "email", title: "Send\u202egnp.exe", payload: { to: "a\u200b@b.example" } });
  expect(await api("approval_show", { id })).toMatchObject({
    title: String.raw`Send\u{202e}gnp.exe`,
    display: expect.stringContaining(String.raw`a\u{200b}@b.example`),
  });
});

test("a request on a private task is its owner's alone until the task is shared", async () => {
  const { api, join, run, tasks, journal } = await withAgent({ worker: true });
  const ravi = await join("ravi");
  await run([issue(1, { private: true })], ravi);
  const [{ id: task }] = await tasks(ravi);
  await expect(api("approval_request", { ...deploy, task })).rejects.toMatchObject({ code: "not_found" });
  await ravi("approval_request", { ...deploy, task });
  await expect(api("approval_show", { id })).rejects.toMatchObject({ code: "not_found" });
  await expect(api("approval_approve", { id })).rejects.toMatchObject({ code: "not_found" });
  expect([(await api("approval_list", {})).items, await journal()]).toEqual([[], []]);
  expect((await ravi("approval_list", { task })).items).toHaveLength(1);
  await ravi("task_share", { id: task });
  expect(await api("approval_approve", { id })).toMatchObject({ status: "approved", task_id: task });
});

test("a request follows its task through a merge", async () => {
  const { api, coder } = await withAgent();
  for (const title of ["Rotate the signing keys", "Replace old certificates"]) await api("task_add", { title });
  await coder("approval_request", { ...deploy, task: "MU-1" });
  await api("task_merge", { id: "MU-1", into: "MU-2" });
  expect((await api("approval_list", { task: "MU-2" })).items).toMatchObject([{ id, task_id: "MU-2" }]);
});

test("the CLI asks and consumes anywhere, and decides nothing off a terminal", async () => {
  const { api, env } = await withAgent();
  const asAgent = { ...env, MUSTER_ACTOR: "coder" };
  const json = JSON.stringify(payload);
  const asked = await cli(["approval", "request", "Deploy", "--kind", "deploy", "--payload", "@-"], asAgent, json);
  expect(asked.stdout).toBe("AP-1 Deploy: pending\n");
  const piped = await cli(["approval", "approve", id], env, "yes\n");
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining("on a terminal") });
  await api("approval_approve", { id });
  expect((await cli(["approval", "consume", id, "--payload", json], asAgent)).stdout).toBe("AP-1 Deploy: used\n");
});

test("one payload for another kind of act, or on another task, is a request of its own", async () => {
  const { api, coder } = await withAgent();
  const task = (await api("task_add", { title: "Release the cart" })).id;
  const requests = [deploy, { ...deploy, kind: "delete" }, { ...deploy, task }];
  for (const duplicate of [false, true]) {
    for (const [index, request] of requests.entries())
      expect(await coder("approval_request", request)).toMatchObject({ id: `AP-${index + 1}`, duplicate });
  }
});
