import { tools } from "@muster/api/mcp/tools";
import { DAY } from "@muster/schema";
import { type Client, createClient } from "@muster/schema/client";
import { type OperationName, operations } from "@muster/schema/operations/index";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { connect, overHttp } from "./support/mcp.ts";
import { startModelServer } from "./support/model-server.ts";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";
import { SIGNING_SECRET, startReceiver } from "./support/receiver.ts";

/** Nobody else ever types it whole, so an answer that repeats its question does not hold it. */
const MARKER = "zanzibar";
const QUERIES = ["zanzib", "contract legal", "MU-1"];
const QUESTIONS = ["What about the zanzib contract?", "Why is MU-1 ranked first?", "What is Ravi's plan today?"];

const eml = (id: string, body: string) => ({
  name: `${MARKER}-${id}.eml`,
  content: btoa(
    `From: Dana <dana@${MARKER}.example>\nTo: ravi@example.com\nSubject: ${MARKER} ${id}\nMessage-ID: <${id}@${MARKER}.example>\nDate: Mon, 04 Jan 2027 08:00:00 +0000\n\n${body}\n`,
  ),
});

const each = (prefix: string, count: number, field = "id") =>
  range(1, count + 1).map((number) => ({ [field]: `${prefix}-${number}` }));
const days = ["mina", "ravi"].map((member) => ({ member }));

/** The inputs for each read that needs one. Every other GET is called with none, and must take that. */
const inputs: Partial<Record<OperationName, object[]>> = {
  task_list: [{ all: true }, { assignee: "ravi" }, { parent: "MU-1" }, { goal: "G-1" }],
  task_search: QUERIES.map((q) => ({ q })),
  task_show: each("MU", 6),
  task_passages: each("MU", 6),
  task_why: each("MU", 6),
  signal_why: [{ id: "SHOP-1" }, { id: "d1" }],
  plan_show: days,
  plan_week: days,
  run_show: each("R", 20),
  approval_show: each("AP", 1),
  goal_show: each("G", 1),
  event_list: [{ limit: 1000 }, ...each("MU", 3, "task")],
  decision_list: [{ limit: 1000 }, ...each("MU", 3, "task")],
  research_show: each("R", 20),
  webhook_log: [{ name: "all" }],
};
const reads = Object.entries(operations).flatMap(([name, { route }]) =>
  route.startsWith("GET") ? [name as OperationName] : [],
);

async function overRest(as: Client) {
  const calls = reads.flatMap((name) => (inputs[name] ?? [{}]).map((input) => [name, input] as const));
  const answers = calls.map(async ([name, input]) => {
    const answer = await as(name, input).catch(({ code, message }) => {
      expect(["not_found", "forbidden"], `${name}: ${message}`).toContain(code);
      return message;
    });
    return [`${name} ${JSON.stringify(input)}`, answer];
  });
  return Object.fromEntries(await Promise.all(answers));
}

async function overMcp(url: string, token: string) {
  const { result } = await connect(overHttp(url, token));
  const calls = Object.entries(tools).flatMap(([name, { effect, operation }]) =>
    effect
      ? []
      : (inputs[operation] ?? [{}]).map(async (input) => [
          `MCP ${name} ${JSON.stringify(input)}`,
          await result(name, input),
        ]),
  );
  return Object.fromEntries(await Promise.all(calls));
}

async function streamUpTo(response: Response, position: number) {
  let text = "";
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    text += part;
    if (text.includes(`id: ${position}\ndata`) && text.endsWith("\n\n")) break;
  }
  return text;
}

/** The reads that show the marker to a token's holder, each with the words around it. */
async function showing({ url }: Muster, token: string) {
  const as = createClient({ url, token });
  const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  const [last] = (await as("event_list", { latest: true, limit: 1 })).items;
  const seen = {
    ...(await overRest(as)),
    ...(await overMcp(url, token)),
    stream: await streamUpTo(await get("/events/stream?cursor=0"), last.position),
  };
  for (const text of QUESTIONS) seen[`chat ${text}`] = await as("chat", { text });
  for (const path of ["/export", "/metrics", "/queues/api/queues"]) seen[path] = await (await get(path)).text();
  const excerpt = new RegExp(`.{0,300}${MARKER}.{0,50}`, "i");
  const marked = Object.entries(seen).filter(([, answer]) => JSON.stringify(answer).toLowerCase().includes(MARKER));
  return Object.fromEntries(marked.map(([read, answer]) => [read, excerpt.exec(JSON.stringify(answer))[0]]));
}

test("a marker in one person's mail shows for nobody else, whatever its owner does with its tasks", async () => {
  const model = await startModelServer({ "*": { items: [] } });
  const muster = await startMuster({ env: model.env });
  const { api, settled } = muster;
  const receiver = await startReceiver();
  await api("webhook_add", { name: "all", url: receiver.url, secret: SIGNING_SECRET });
  await api("webhook_add", { name: "slack", url: receiver.url, format: "slack" });
  await api("member_add", { name: "ravi", aliases: ["ravi@example.com"] });
  const [ravi, bot] = [await muster.join("ravi"), await muster.join("bot", "agent")];
  const expectUnseen = async (when: string) => {
    await settled();
    for (const token of [muster.token, bot.token]) expect.soft(await showing(muster, token), when).toEqual({});
  };

  const request = `Could you please send the ${MARKER} contract to legal by Friday? It is urgent.`;
  const broken = { name: `${MARKER}.json`, content: btoa(`[{"source": "${MARKER}", "kind": "${MARKER}"}]`) };
  await ravi("run_start", { files: [eml("1", request), broken] });
  await settled();
  await muster.run([issue(1, { title: "Send the contract to legal", assignee: "ravi" })]);
  await ravi("run_start", { files: [eml("2", `About SHOP-1: could you please add the ${MARKER} clause?`)] });
  await settled();
  const direct = { source: "chat", id: "d1", kind: "message", private: true, author: "dana", to: ["ravi"] };
  await muster.run(
    [
      {
        ...direct,
        body: `Can you book the venue for the offsite?\n\nThe weather was fine.\n\nAlso, please pay the ${MARKER} invoice.`,
      },
    ],
    ravi,
  );
  await ravi("goal_link", { task: "MU-1", goal: (await api("goal_add", { title: "Close the deal" })).id });
  await ravi("task_edit", { id: "MU-1", urgency: "critical", add_labels: [MARKER] });
  await ravi("task_comment", { id: "MU-1", text: `About ${MARKER}` });
  await ravi("task_link", { id: "MU-2", to: "MU-1", kind: "related" });
  await ravi("task_depend", { id: "MU-1", on: "MU-2" });
  await ravi("plan_pin", { task_id: "MU-1", start: "2027-01-04T14:00:00Z" });
  await ravi("approval_request", { kind: MARKER, title: MARKER, payload: MARKER, task: "MU-1" });
  await ravi("research_start", { question: `What about the ${MARKER} contract?` });
  await api("research_start", { question: "Who sends the contract to legal, and what does MU-1 say?" });
  await expectUnseen("at first");
  expect(Object.keys(await showing(muster, ravi.token))).toEqual(
    expect.arrayContaining(["stream", "/export", "reject_list {}", "research_list {}", 'MCP task_show {"id":"MU-1"}']),
  );

  await ravi("task_merge", { id: "MU-1", into: "MU-2" });
  await expectUnseen("after a merge into a shared task");
  await ravi("undo", {});
  const [venue] = (await ravi("task_search", { q: "venue" })).items.filter(({ title }) => title.includes("venue"));
  await ravi("task_share", { id: venue.id });
  await expectUnseen("after undoing that, and sharing another task");

  muster.advance(DAY);
  const answers = [
    await api("task_add", { title: "Send the zanzib contract to legal by Friday" }),
    await api("task_done", { id: "MU-2" }),
    await api("task_claim_next", {}),
    await api("undo", { actor: "ravi", since: "1w" }).catch(String),
    await api("run_start", { full: true }),
  ];
  await expectUnseen("after others have worked");

  await eventually(async () =>
    expect((await api("webhook_list", {})).items).toMatchObject([{ waiting: 0 }, { waiting: 0 }]),
  );
  const commands = [["list", "--all"], ["events"], ["plan", "--member", "ravi", "--ics"]];
  const printed = await Promise.all(commands.map((command) => cli(command, muster.env)));
  expect(printed.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(JSON.stringify([answers, printed, receiver.requests]).toLowerCase()).not.toContain(MARKER);
});
