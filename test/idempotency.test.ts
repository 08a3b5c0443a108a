import { upkeep } from "@muster/core/runs/upkeep";
import { systemContext } from "@muster/core/runtime/system";
import { HOUR } from "@muster/schema";
import { expect, test } from "vitest";
import { startMuster } from "./support/muster.ts";

const once = { idempotencyKey: "k-1" };

test("retries that arrive at once take effect once, and all get the first answer and status", async () => {
  const muster = await startMuster({ worker: false });
  const send = async () => {
    const response = await muster.fetch("/capture", {
      method: "POST",
      headers: { "content-type": "application/json", "idempotency-key": "k-1" },
      body: JSON.stringify({ text: "Checkout returns 500", severity: 4, client_key: "checkout" }),
    });
    return [response.status, await response.json()];
  };
  const answers = await Promise.all(Array.from({ length: 30 }, send));
  expect(answers).toEqual(Array(30).fill([201, { task_id: "MU-1", duplicate: false, occurrences: 1 }]));
  expect(await muster.tasks()).toHaveLength(1);
});

test("a key is refused on a different request, but not on the same one in another order", async () => {
  const { api } = await startMuster({ worker: false });
  const request = { kind: "deploy", title: "Deploy" };
  const first = await api("approval_request", { ...request, payload: { a: 1, b: 2 } }, once);
  expect(await api("approval_request", { payload: { b: 2, a: 1 }, ...request }, once)).toEqual(first);
  const refused = { code: "conflict", message: expect.stringContaining("different request") };
  await expect(api("approval_request", { ...request, payload: { a: 2 } }, once)).rejects.toMatchObject(refused);
  await api("approval_withdraw", { id: first.id }, { idempotencyKey: "k-2" });
  await expect(api("approval_approve", { id: first.id }, { idempotencyKey: "k-2" })).rejects.toMatchObject(refused);
});

test("keys belong to the member", async () => {
  const muster = await startMuster({ worker: false });
  const ravi = await muster.join("ravi");
  expect((await muster.api("goal_add", { title: "Faster checkout" }, once)).id).toBe("G-1");
  expect((await ravi("goal_add", { title: "Faster checkout" }, once)).id).toBe("G-2");
});

test("a refused request does not use up its key", async () => {
  const { api } = await startMuster({ worker: false });
  const addChild = () => api("goal_add", { title: "Fewer steps", parent: "G-1" }, once);
  await expect(addChild()).rejects.toMatchObject({ code: "not_found" });
  await api("goal_add", { title: "Faster checkout" });
  expect(await addChild()).toMatchObject({ id: "G-2", parent: "G-1" });
});

test("an empty answer is kept too", async () => {
  const { api } = await startMuster({ worker: false });
  expect(await api("task_claim_next", {}, once)).toBeNull();
  await api("task_add", { title: "Rotate the signing keys" });
  expect(await api("task_claim_next", {}, once)).toBeNull();
});

test("secrets are never kept: a retry has null in their place", async () => {
  const muster = await startMuster({ worker: false });
  const coder = await muster.join("coder", "agent");
  const { id } = await muster.api("task_add", { title: "Rotate the signing keys" });
  const writes = [
    [muster.api, "token_create", { name: "ci", scope: "read" }, "token"],
    [muster.api, "member_add", { name: "ravi" }, "sign_in_url"],
    [muster.api, "sign_in_create", {}, "url"],
    [coder, "task_claim", { id }, "claim_token"],
  ] as const;
  for (const [client, name, input, field] of writes) {
    const first = await client(name, input, { idempotencyKey: name });
    expect(first[field]).toMatch(/.{20}/);
    expect(await client(name, input, { idempotencyKey: name })).toEqual({ ...first, [field]: null });
    expect(JSON.stringify(await muster.sql`select * from idempotency_keys`)).not.toContain(first[field]);
  }
});

test("a key is forgotten after a day", async () => {
  const muster = await startMuster({ worker: false });
  const addAfter = async (hours: number) => {
    muster.advance(hours * HOUR);
    await upkeep.pruneIdempotencyKeys(systemContext(muster.runtime, "sweep"));
    return (await muster.api("goal_add", { title: "Faster checkout" }, once)).id;
  };
  expect([await addAfter(0), await addAfter(23), await addAfter(2)]).toEqual(["G-1", "G-1", "G-2"]);
});

test.each(["", "k".repeat(256)])("a blank or overlong key is refused", async (idempotencyKey) => {
  const { api } = await startMuster({ worker: false });
  await expect(api("goal_add", { title: "Faster checkout" }, { idempotencyKey })).rejects.toThrow(/1 to 255/);
});

test("a retry whose first answer was forgotten is told so, and has no second effect", async () => {
  const { api, tasks } = await startMuster({ worker: false });
  const add = () => api("task_add", { title: "Call Dana" }, { idempotencyKey: "once" });
  await api("forget", { id: (await add()).signals[0].id });
  await expect(add()).rejects.toMatchObject({ code: "conflict", message: expect.stringContaining("erased") });
  expect(await tasks()).toEqual([]);
});
