import type { Ask, Prompt } from "@muster/agents/model/prompt";
import { askFor } from "@muster/core/model/client";
import { logDecisions } from "@muster/core/model/decisions";
import { transact } from "@muster/core/runtime/context";
import { openRuntime } from "@muster/core/runtime/runtime";
import { systemContext } from "@muster/core/runtime/system";
import { readSettings } from "@muster/core/settings";
import { DAY, MINUTE } from "@muster/schema";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { inTurn, misbehave, startModelServer, TOKENS_PER_CALL } from "./support/model-server.ts";
import { eventually, OWNER, startMuster } from "./support/muster.ts";

const listing: Prompt<string, { items: string[] }> = {
  name: "extract.list",
  version: 1,
  tier: "standard",
  instructions: "List the things.",
  data: (text) => ({ text }),
  reply: z.object({ items: z.array(z.string()) }),
};
const reply = { items: ["first", "second"] };

async function start(script: object, env = {}) {
  const model = await startModelServer({ "*": script });
  const muster = await startMuster({ worker: false, env: { ...model.env, ...env } });
  const context = systemContext(muster.runtime, "run");
  return { model, muster, context, ask: askFor(context, { run: "R-1" }) as Ask };
}

test("a stray OpenAI key turns nothing on, and a model needs an address", () => {
  expect(readSettings({ OPENAI_API_KEY: "stray" }).model).toBeUndefined();
  expect(() => readSettings({ MUSTER_MODEL: "any" })).toThrow("MUSTER_MODEL_URL");
});

test("nothing from the OpenAI variables reaches the server", async () => {
  const stray = { API_KEY: "stray", ORG_ID: "stray", PROJECT_ID: "stray", CUSTOM_HEADERS: "x-extra: stray" };
  for (const [name, value] of Object.entries(stray)) vi.stubEnv(`OPENAI_${name}`, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { ask, model } = await start(reply);
  await ask(listing, "a");
  expect(model.requests[0]?.headers.authorization).toBe("Bearer the-model-key");
  expect(JSON.stringify(model.requests)).not.toContain("stray");
});

test("a reply is paid for once for each model, version and input, and each call is logged", async () => {
  const { ask, model, muster } = await start(reply, { MUSTER_REASONING_MODEL: "stronger" });
  expect(await ask(listing, "a")).toMatchObject({ ok: true, reply, tokens: TOKENS_PER_CALL });
  expect(await ask(listing, "a")).toMatchObject({ ok: true, reply, tokens: 0 });
  await ask(listing, "b");
  await ask({ ...listing, version: 2 }, "a");
  await ask({ ...listing, tier: "reasoning" }, "a");
  expect(model.requests.map(({ body }) => body.model)).toEqual(["scripted", "scripted", "scripted", "stronger"]);
  const { items } = await muster.api("model_call_list", { run: "r-1", agent: "extract" });
  expect(items.slice(-2)).toMatchObject([
    { outcome: "cached", tokens: 0 },
    { outcome: "answered", prompt: "extract.list", prompt_version: 1, model: "scripted", tokens: TOKENS_PER_CALL },
  ]);
});

test("fenced and cut-off replies are read, and useless ones leave the breaker closed", async () => {
  const { ask, model } = await start(
    inTurn(
      misbehave.refuse(),
      misbehave.say("No idea"),
      misbehave.error(400, { code: "json_validate_failed" }),
      misbehave.fenced(reply),
      misbehave.cutOff(reply, 5),
    ),
  );
  expect(await ask(listing, "a")).toMatchObject({ failure: "refused" });
  expect(await ask(listing, "a")).toMatchObject({ failure: "malformed" });
  expect(await ask(listing, "a")).toMatchObject({ failure: "malformed" });
  expect(await ask(listing, "a")).toMatchObject({ reply, cutOff: false });
  expect(await ask(listing, "b")).toMatchObject({ reply: { items: ["first"] }, cutOff: true });
  expect(model.requests).toHaveLength(5);
});

test("a passing fault is tried again, no sooner than the server asks", async () => {
  const { ask, model } = await start(inTurn(misbehave.dropConnection(), misbehave.rateLimit(1), reply));
  const answer = await ask(listing, "a");
  expect(answer).toMatchObject({ ok: true, reply });
  expect(answer.ms).toBeGreaterThanOrEqual(1000);
  expect(model.requests).toHaveLength(3);
});

test("a server that asks for a long rest is left alone for that long", async () => {
  const { ask, model, muster } = await start(inTurn(misbehave.rateLimit(300), reply));
  expect(await ask(listing, "a")).toMatchObject({ failure: "failed" });
  muster.advance(4 * MINUTE);
  expect(await ask(listing, "a")).toMatchObject({ failure: "breaker_open" });
  muster.advance(MINUTE);
  expect(await ask(listing, "a")).toMatchObject({ ok: true });
  expect(model.requests).toHaveLength(2);
});

test("a wrong key is not tried again, and the server's words are shown without the key", async () => {
  const { ask, model } = await start(
    misbehave.error(401, { message: "Bad key the-model-key", code: "invalid_api_key" }),
  );
  expect(await ask(listing, "a")).toMatchObject({
    cause: `The model's server answered 401: "Bad key [masked]". Check MUSTER_MODEL_KEY.`,
  });
  expect(model.requests).toHaveLength(1);
});

test("two failures open the breaker for a minute, and then one probe goes through", async () => {
  const { ask, model, muster } = await start(misbehave.error(500));
  await ask(listing, "a");
  await ask(listing, "b");
  expect(model.requests).toHaveLength(6);
  expect(await ask(listing, "c")).toMatchObject({ failure: "breaker_open" });
  expect((await muster.api("model_status", {})).models).toMatchObject([{ breaker: "open" }]);

  muster.advance(MINUTE);
  const probe = Promise.withResolvers<object>();
  model.scripts["*"] = () => probe.promise;
  const probing = ask(listing, "d");
  await eventually(() => expect(model.requests).toHaveLength(7));
  expect(await ask(listing, "e")).toMatchObject({ failure: "breaker_open" });
  probe.resolve(reply);
  await probing;
  expect(await ask(listing, "e")).toMatchObject({ ok: true });
});

test("a call that hangs ends at its time limit", async () => {
  const { ask } = await start(misbehave.hang(), { MUSTER_MODEL_TIMEOUT: "0.2" });
  expect(await ask(listing, "a")).toMatchObject({ failure: "timed_out" });
});

test("workers share one limit on calls at once, and one daily budget", async () => {
  const gate = Promise.withResolvers<object>();
  const limits = { MUSTER_MODEL_CONCURRENCY: "2", MUSTER_MODEL_DAILY_TOKENS: String(6 * TOKENS_PER_CALL) };
  const { ask, model, muster } = await start(() => gate.promise, limits);
  const other = await openRuntime(readSettings(muster.env));
  onTestFinished(() => other.close());
  const askOther = askFor(systemContext(other, "run")) as Ask;
  const calls = ["a", "b", "c"].flatMap((text) => [ask(listing, text), askOther(listing, text.toUpperCase())]);
  await eventually(() => expect(model.load.now).toBe(2));
  gate.resolve(reply);
  await Promise.all(calls);
  expect(model.load.most).toBe(2);
  expect(await askOther(listing, "d")).toMatchObject({ failure: "over_budget" });
  muster.advance(DAY);
  expect(await ask(listing, "d")).toMatchObject({ ok: true });
});

test("a server that rejects a parameter is asked in its own dialect from then on", async () => {
  const { ask, model } = await start(({ body }: { body: Record<string, unknown> }) => {
    if (body.max_tokens) return misbehave.error(400, { message: "Unsupported parameter: 'max_tokens'" });
    return body.response_format ? misbehave.error(400, { message: "response_format is unavailable" }) : reply;
  });
  expect(await ask(listing, "a")).toMatchObject({ ok: true });
  await ask(listing, "b");
  expect(model.requests).toHaveLength(5);
  expect(Object.keys(model.requests[4]?.body)).toEqual(["model", "messages", "max_completion_tokens"]);
});

test("a model cannot be asked inside a transaction", async () => {
  const { context } = await start(reply);
  await expect(transact(context, async (inside) => askFor(inside))).rejects.toThrow("transaction");
});

test("admins query decisions by run, agent, task and time, and a private one is its owner's alone", async () => {
  const { context, muster } = await start(reply);
  const made = { run: "R-1", agent: "rank", owner: null, input: "password: hunter22", output: 1, reasons: [] };
  await logDecisions(context, [
    { ...made, task_ids: [7], model: "scripted" },
    { ...made, run: "R-2", agent: "plan", owner: OWNER },
  ]);
  const agents = async (filter: object, as = muster.api) =>
    (await as("decision_list", filter)).items.map(({ agent }) => agent);
  expect(await agents({})).toEqual(["plan", "rank"]);
  expect(await agents({ run: "R-2" })).toEqual(["plan"]);
  expect(await agents({ agent: "rank", since: "2027-01-04" })).toEqual(["rank"]);
  expect(await agents({ until: "2027-01-04" })).toEqual([]);
  expect((await muster.api("decision_list", { task: "MU-7" })).items).toMatchObject([
    { made_by: "model", input: "password: [masked]", tasks: ["MU-7"] },
  ]);
  expect(await agents({}, await muster.join("ravi", "person", "admin"))).toEqual(["rank"]);
  await expect(agents({}, await muster.join("noor"))).rejects.toThrow("admin");
});
