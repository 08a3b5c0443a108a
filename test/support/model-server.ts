import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import examReply from "../recorded/exam.json" with { type: "json" };
import { sparePort } from "./ports.ts";

export interface ModelRequest {
  prompt: string;
  /** What the prompt's `data` gave. */
  data: ReturnType<typeof JSON.parse>;
  body: ReturnType<typeof JSON.parse>;
  headers: IncomingHttpHeaders;
}

/** An answer other than a well-formed reply. */
class Behaviour {
  readonly act: (response: ServerResponse) => void;

  constructor(act: Behaviour["act"]) {
    this.act = act;
  }
}

export const TOKENS_PER_CALL = 100;
export const EXAM = "extract.exam";

function http(status: number, body: object, headers = {}) {
  return new Behaviour((response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body)),
  );
}

function completion(message: object, finish_reason = "stop") {
  const choices = [{ index: 0, finish_reason, message: { role: "assistant", content: null, ...message } }];
  return http(200, { object: "chat.completion", choices, usage: { total_tokens: TOKENS_PER_CALL } });
}

export const misbehave = {
  http,
  hang: () => new Behaviour(() => {}),
  dropConnection: () => new Behaviour((response) => response.destroy()),
  error: (status: number, error: object = { message: "It went wrong" }) => http(status, { error }),
  rateLimit: (retryAfter: number | string) =>
    http(429, { error: { message: "Slow down" } }, { "retry-after": String(retryAfter) }),
  say: (content: string) => completion({ content }),
  fenced: (reply: object) =>
    completion({ content: `Here it is:\n\`\`\`json\n${JSON.stringify(reply)}\n\`\`\`\nEnjoy!` }),
  cutOff: (reply: object, lost: number) => completion({ content: JSON.stringify(reply).slice(0, -lost) }, "length"),
  refuse: () => completion({ refusal: "I cannot help with that." }),
};

/** A reply, a misbehaviour, or a function that gives either. A slow model is one that awaits something first. */
type Script = ((request: ModelRequest) => object | Promise<object>) | object;

/** Answers with each in turn, and from then on with the last. */
export function inTurn(...answers: object[]) {
  return () => (answers.length > 1 ? answers.shift() : answers[0]) as object;
}

/** The numbered lines of a request for verdicts. */
export function linesOf({ data }: ModelRequest) {
  const text = data.conversations.flatMap(({ messages }) => messages).join("\n");
  return [...text.matchAll(/\[(\d+)\] ([^[\n]*)/g)].map(([, number, words]) => ({ number: Number(number), words }));
}

/** A verdict's fields, with the words of its lines and of its tasks' titles in place of their numbers. */
type Found = { title: string; lines?: string[]; tasks?: string[]; [field: string]: unknown };

/** A model that lists this work, as far as a request has any of it. */
export function finds(...found: Found[]) {
  return (request: ModelRequest) => {
    const work = found.map(({ lines = [], tasks = [], ...fields }) => ({
      ...{ state: "open", level: "normal", type: "chore", owner: null, due: null, ...fields },
      lines: lines
        .flatMap((part) => linesOf(request).filter(({ words }) => words.includes(part)))
        .map((it) => it.number),
      tasks: tasks
        .flatMap((part) => request.data.tasks.filter(({ title }) => title.includes(part)))
        .map(({ id }) => id),
    }));
    return { work: work.filter(({ lines, tasks }) => lines.length > 0 || tasks.length > 1) };
  };
}

/**
 * A server on loopback that speaks the OpenAI protocol, and answers by the prompt's name, or else by `*`, or else
 * with a refusal. It passes its test with a large model's recorded reply. Give its `env` to Muster. `scripts` may be changed while it runs.
 */
export async function startModelServer(scripts: Record<string, Script> = {}) {
  const requests: ModelRequest[] = [];
  const exams: ModelRequest[] = [];
  const load = { now: 0, most: 0 };
  const server = createServer(async (incoming, response) => {
    load.most = Math.max(load.most, ++load.now);
    response.on("close", () => load.now--);
    const body = JSON.parse(await text(incoming));
    const prompt = String(incoming.headers["x-muster-prompt"]);
    const data = JSON.parse(body.messages.at(-1).content.split("\n")[1]);
    const request = { prompt, data, body, headers: incoming.headers };
    (prompt === EXAM ? exams : requests).push(request);
    const script = scripts[prompt] ?? (prompt === EXAM ? examReply : scripts["*"]) ?? misbehave.refuse();
    const answer = typeof script === "function" ? await script(request) : script;
    (answer instanceof Behaviour ? answer : misbehave.say(JSON.stringify(answer))).act(response);
  });
  const port = await sparePort();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const url = `http://127.0.0.1:${port}/v1`;

  return {
    scripts,
    /** Apart from its tests. */
    requests,
    exams,
    options: { name: "scripted", url },
    load,
    stop,
    env: { MUSTER_MODEL: "scripted", MUSTER_MODEL_URL: url, MUSTER_MODEL_KEY: "the-model-key" },
    asked: (prompt: string) => requests.filter((request) => request.prompt === prompt),
    /** Everything that it was sent. */
    heard: () => JSON.stringify(requests.map(({ body }) => body)),
  };
}
