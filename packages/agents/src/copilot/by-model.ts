// A language model's answer, from the tools that it calls.
import type { SafetyRuling } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { uniq } from "es-toolkit";
import { inventedIn } from "../model/grounding.ts";
import { type Ask, askWithin } from "../model/prompt.ts";
import { paragraphs } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import { provenanceOf } from "../research/research.ts";
import { passGate } from "../research/safety/gate.ts";
import { UNSOURCED } from "../research/summarize.ts";
import { type CopilotInput, copilotPrompt, type ToolCall } from "./prompt.ts";
import type { StoreReader } from "./reader.ts";
import { type Looked, lookUp } from "./tools.ts";
import { codeOf, type Reply } from "./wording.ts";

const ROUNDS_OF_CALLS = 3;
const CALLS_IN_A_ROUND = 4;
const STRAYED = "The model's answer did not keep to the store, so the rules answered.";

export interface ChatRequest {
  question: string;
  history: string[];
  reader: StoreReader;
  /** Gives nothing if no model is set, or if it has failed its test. */
  model(): Promise<Ask | undefined>;
  tell(progress: string): void;
}

/** With no reply, the safety gate has blocked it. With no ruling either, the model gave nothing of use. */
export interface Written {
  reply?: Reply;
  ruling?: SafetyRuling;
  warning?: string;
}

function withFewerResults(input: CopilotInput): CopilotInput | undefined {
  return input.results.length > 1 ? { ...input, results: input.results.slice(1) } : undefined;
}

async function checked(
  { question, tell }: ChatRequest,
  ask: Ask,
  { answer, isGeneral, grounds }: { answer: string; isGeneral: boolean; grounds: string },
  looked: Looked[],
): Promise<Written> {
  const keepsFacts = (text: string): boolean =>
    text !== "" && (isGeneral ? tasksNamedIn(text) : inventedIn(text, grounds)).length === 0;
  if (!keepsFacts(answer)) return { warning: STRAYED };
  tell("Checking the answer");
  const draft = { text: answer, by: "model" as const };
  const { text, ruling } = await passGate(
    { request: question, draft, grounds: isGeneral ? answer : grounds, keepsFacts },
    ask,
  );
  if (text === null) return { ruling };
  const [read, named] = [looked.flatMap(({ tasks }) => tasks), tasksNamedIn(text, Number.POSITIVE_INFINITY)];
  const filters = isGeneral ? [] : uniq(looked.flatMap(({ filter }) => filter || []));
  const sources = provenanceOf(looked.flatMap(({ provenance }) => (provenance ? { provenance } : [])));
  const reply = {
    text: paragraphs(isGeneral && UNSOURCED, text, filters.length > 0 && `Filter: ${filters.map(codeOf).join(", ")}`),
    tasks: read.filter(({ id }) => named.includes(taskId.parse(id))),
    filter: filters.at(-1),
    provenance: { ...sources, task_ids: [...sources.task_ids, ...read.map(({ id }) => taskId.parse(id))] },
  };
  return { reply, ruling };
}

export async function askModel(request: ChatRequest, ask: Ask): Promise<Written> {
  const { question, history, reader, tell } = request;
  const looked: (Looked & { call: ToolCall })[] = [];
  for (let round = 0; ; round++) {
    tell("Asking the model");
    const results = looked.map(({ call, result }) => ({ call, result }));
    const input = { question, history, reader, results, mayCall: round < ROUNDS_OF_CALLS };
    const asked = await askWithin(ask, copilotPrompt, input, withFewerResults);
    if (!asked.ok) return {};
    const { calls, answer, basis } = asked.reply;
    if (calls.length === 0 || !input.mayCall) {
      // What it says of the team without having looked is a guess.
      if (basis === "results" && looked.length === 0) return { warning: STRAYED };
      const grounds = JSON.stringify(copilotPrompt.data(input));
      return checked(
        request,
        ask,
        { answer: answer.trim(), isGeneral: basis === "general_knowledge", grounds },
        looked,
      );
    }
    tell("Reading the queue");
    for (const call of calls.slice(0, CALLS_IN_A_ROUND)) looked.push({ call, ...(await lookUp(reader, call)) });
  }
}
