import { tools } from "@muster/api/mcp/tools";
import { type Client, createClient } from "@muster/schema/client";
import { type OperationName, operations } from "@muster/schema/operations/index";
import { range } from "es-toolkit";
import { expect } from "vitest";
import { connect, overHttp } from "./mcp.ts";
import { startModelServer } from "./model-server.ts";
import { type Muster, startMuster } from "./muster.ts";
import { SIGNING_SECRET, startReceiver } from "./receiver.ts";

/** Nobody else ever types it whole, so an answer that repeats its question does not hold it. */
export const MARKER = "zanzibar";
const QUERIES = ["zanzib", "contract legal", "MU-1"];
const QUESTIONS = ["What about the zanzib contract?", "Why is MU-1 ranked first?", "What is Ravi's plan today?"];

const each = (prefix: string, count: number, field = "id") =>
  range(1, count + 1).map((number) => ({ [field]: `${prefix}-${number}` }));
const days = ["mina", "ravi"].map((member) => ({ member }));

type Inputs = Partial<Record<OperationName, object[]>>;

/** The inputs for each read that needs one. Every other GET is called with none, and must take that. */
const inputsFor = (count: number): Inputs => ({
  task_list: [{ all: true }, { assignee: "ravi" }, { parent: "MU-1" }, { goal: "G-1" }],
  task_search: QUERIES.map((q) => ({ q })),
  task_show: each("MU", count),
  task_passages: each("MU", count),
  task_why: each("MU", count),
  signal_why: [{ id: "SHOP-1" }, { id: "d1" }],
  plan_show: days,
  plan_week: days,
  run_show: each("R", 3 * count),
  approval_show: each("AP", 1),
  goal_show: each("G", 1),
  event_list: [{ limit: 1000 }, ...each("MU", 3, "task")],
  decision_list: [{ limit: 1000 }, ...each("MU", 3, "task")],
  research_show: each("R", 3 * count),
  webhook_log: [{ name: "all" }],
});
const reads = Object.entries(operations).flatMap(([name, { route }]) =>
  route.startsWith("GET") ? [name as OperationName] : [],
);

async function overRest(as: Client, inputs: Inputs) {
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

async function overMcp(url: string, token: string, inputs: Inputs) {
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
export async function showing({ url }: Muster, token: string, tasks = 7) {
  const inputs = inputsFor(tasks);
  const as = createClient({ url, token });
  const get = (path: string) => fetch(url + path, { headers: { authorization: `Bearer ${token}` } });
  const [last] = (await as("event_list", { latest: true, limit: 1 })).items;
  const seen = {
    ...(await overRest(as, inputs)),
    ...(await overMcp(url, token, inputs)),
    stream: await streamUpTo(await get("/events/stream?cursor=0"), last.position),
  };
  for (const text of QUESTIONS) seen[`chat ${text}`] = await as("chat", { text });
  for (const path of ["/export", "/metrics", "/queues/api/queues"]) seen[path] = await (await get(path)).text();
  const excerpt = new RegExp(`.{0,300}${MARKER}.{0,50}`, "i");
  const marked = Object.entries(seen).filter(([, answer]) => JSON.stringify(answer).toLowerCase().includes(MARKER));
  return Object.fromEntries(marked.map(([read, answer]) => [read, excerpt.exec(JSON.stringify(answer))[0]]));
}

export const eml = (id: string, body: string) => ({
  name: `${MARKER}-${id}.eml`,
  content: btoa(
    `From: Dana <dana@${MARKER}.example>\nTo: ravi@example.com\nSubject: ${MARKER} ${id}\nMessage-ID: <${id}@${MARKER}.example>\nDate: Mon, 04 Jan 2027 08:00:00 +0000\n\n${body}\n`,
  ),
});

/** A team with a model and a webhook of each format, through which text could leave, and Ravi, who brings the markers. */
export async function startWatchedTeam() {
  const model = await startModelServer({ "*": { items: [] } });
  const muster = await startMuster({ env: model.env });
  const { api } = muster;
  const receiver = await startReceiver();
  await api("webhook_add", { name: "all", url: receiver.url, secret: SIGNING_SECRET });
  await api("webhook_add", { name: "slack", url: receiver.url, format: "slack" });
  await api("member_add", { name: "ravi", aliases: ["ravi@example.com"] });
  return { muster, receiver, ravi: await muster.join("ravi") };
}
