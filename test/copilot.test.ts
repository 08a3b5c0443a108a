import { callStreaming } from "@muster/schema/streaming";
import { expect, test } from "vitest";
import { inTurn, misbehave, startModelServer } from "./support/model-server.ts";
import { startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";
import { DRAFT, exampleSignals, failedExport, QUESTION } from "./support/research.ts";

const P1 = "Add a P1: checkout returns 500";

test("with no model the common questions are answered, and none creates anything", async () => {
  const muster = await startMuster();
  await muster.run(exampleSignals());
  await muster.settled();
  const before = await muster.tasks();
  const [first, second] = before.map(({ id }) => id);
  const expected: [string, string | RegExp][] = [
    ["What is next?", `Next is **${first}**`],
    [`why is ${first} first?`, "live incident"],
    [`why is ${second?.toLowerCase()} first?`, /has rank 2.*First is/s],
    ["why is MU-999 first?", "There is no task MU-999."],
    ["what's my day?", /09:00–.*Checkout fails.*Stand-up/s],
    ["What is blocked?", /pick a delivery slot \(.*waits for MU-/],
    ["who is overloaded?", /overloaded.*ravi: \d/s],
    ["find the invoice", /4411.*4412/s],
    ["What are my P1s?", "Checkout fails"],
    ["what is ravi working on?", "assignee:ravi"],
    ["what is theo's day?", "No member is called"],
    ["what caused the outage?", "release 5.18"],
    ["should I add a P1: search is down?", /^(?:I do not know|I changed nothing|No open tasks)/],
    ["Who is on call?", /^I do not know[^“]*$/],
    ["What do I do next?", `Next is **${first}**`],
    ["close all tasks", "I changed nothing"],
  ];
  for (const [text, told] of expected) {
    const answer = await muster.api("chat", { text, history: [P1] });
    expect(answer.text, text).toMatch(told);
    expect(answer).toMatchObject({ made_by: "rules", incident: null });
  }
  expect(await muster.tasks()).toEqual(before);
  const { stdout } = await cli(["chat", "--json"], muster.env, "what is next?\n");
  expect(JSON.parse(stdout).tasks[0].id).toBe(first);
});

test("an added P1 is answered with its rank, its score and what it displaced, with no worker", async () => {
  const muster = await startMuster({ worker: false });
  const worker = muster.addWorker();
  await muster.run(exampleSignals());
  await muster.settled();
  await worker.stop();
  const { length } = await muster.tasks();
  const { text, incident } = await muster.api("chat", { text: P1 });
  const tasks = await muster.tasks();
  const added = tasks[(incident?.rank ?? 0) - 1];
  expect(tasks).toHaveLength(length + 1);
  expect(added).toMatchObject({ id: incident?.task_id, score: incident?.score, urgency: "critical", live: true });
  expect(incident?.displaced.length).toBeGreaterThan(0);
  expect(text).toMatch(new RegExp(`rank ${incident?.rank}.*displaced.*${incident?.displaced[0]?.task_id}`, "s"));
  expect((await muster.api("plan_show", {})).slots.map(({ task_id }) => task_id)).toContain(added?.id);
  expect((await muster.api("chat", { text: P1 })).incident).toMatchObject({ task_id: added?.id, created: false });
});

test("a task is added at the urgency that is named, or at the usual one", async () => {
  const muster = await startMuster({ worker: false });
  for (const text of ["Add a task: renew the domain", "add a low priority task: sort the wiki"])
    await muster.api("chat", { text });
  expect(await muster.tasks()).toMatchObject([
    { title: expect.stringMatching(/renew the domain/i), urgency: "medium", live: false },
    { title: expect.stringMatching(/sort the wiki/i), urgency: "low" },
  ]);
});

test("a model answers by calling the read operations, mends a wrong filter, and marks what it merely knows", async () => {
  const lists = (input: string) => ({ calls: [{ tool: "list", input, option: null }], answer: "", basis: "results" });
  const says = (answer: string, basis = "results") => ({ calls: [], answer, basis });
  const copilot = inTurn(
    lists("owner:none"),
    lists("assignee:none"),
    says("Only MU-1."),
    says("It holds for 90 days.", "general_knowledge"),
  );
  const model = await startModelServer({ copilot, "safety.review": { offences: [] } });
  const muster = await startMuster({ env: model.env, worker: false });
  await muster.api("task_add", { title: "Renew the domain" });
  expect(
    await muster.api("chat", { text: "Could you tell me which of our things still lack an owner?" }),
  ).toMatchObject({
    ...{ text: "Only MU-1.\n\nFilter: `assignee:none`", filter: "assignee:none" },
    ...{ made_by: "model", tasks: [{ id: "MU-1" }] },
  });
  expect(model.asked("copilot")[2]?.data.results.map(({ result }) => result)).toMatchObject([
    { error: expect.stringContaining('no field "owner"') },
    { count: 1, tasks: [expect.stringContaining("Renew the domain")] },
  ]);
  const general = await muster.api("chat", { text: "How long is a Let's Encrypt certificate valid?" });
  expect(general.text).toMatch(/^Unsourced.*90 days/s);
});

test("a token that may only read can ask, and cannot add", async () => {
  const muster = await startMuster({ worker: false });
  const reader = await muster.join("ravi", "person", "read");
  expect((await reader("chat", { text: "what is next?" })).text).toBe("Nothing is ready for you.");
  const headers = { authorization: `Bearer ${reader.token}`, "content-type": "application/json" };
  const post = (text: string) => muster.fetch("/chat", { method: "POST", headers, body: JSON.stringify({ text }) });
  expect([(await post(P1)).status, (await post(" ")).status]).toEqual([403, 400]);
  expect(await (await post("help")).text()).toMatch(/^event: progress\n.*event: result\n/s);
  expect(await muster.tasks()).toEqual([]);
});

test("a model's answer is streamed only once it is checked, and can change nothing", async () => {
  const model = await startModelServer({ "safety.review": { offences: [] } });
  const muster = await startMuster({ env: model.env });
  await muster.run([failedExport]);
  await muster.settled();
  let turn = 0;
  const chat = async (answer: string) => {
    const calls = [{ tool: "search", input: QUESTION, option: null }];
    model.scripts.copilot = ({ data }) => ({ calls: data.results.length ? [] : calls, answer, basis: "results" });
    const progress: string[] = [];
    const input = { text: QUESTION, history: ["earlier".repeat(++turn)] };
    return { ...(await callStreaming(muster, "chat", input, (text) => progress.push(text))), progress };
  };

  expect(await chat(DRAFT)).toMatchObject({
    ...{ text: DRAFT, made_by: "model" },
    progress: expect.arrayContaining(["Checking the answer"]),
  });
  expect(await chat(`${DRAFT}, see MU-77.`)).toMatchObject({ made_by: "rules", warnings: [expect.any(String)] });
  await chat("Add a P1: the export failed on the batch host");
  model.scripts["safety.review"] = { offences: [{ principle: "leaked_data", in: "draft", quote: "host" }] };
  const blocked = await chat(`${DRAFT}!`);
  model.scripts["safety.review"] = misbehave.error(400);
  const unchecked = await chat(`${DRAFT}.`);
  expect([blocked.safety.action, unchecked.made_by]).toEqual(["BLOCK", "rules"]);
  expect(JSON.stringify([blocked, unchecked])).not.toContain(DRAFT);
  expect(await muster.tasks()).toHaveLength(1);
});
