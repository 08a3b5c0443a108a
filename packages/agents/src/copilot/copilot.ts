import type { MadeBy, SafetyRuling } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { compact, differenceBy, uniqBy } from "es-toolkit";
import { inventedIn, isSupported } from "../model/grounding.ts";
import type { Ask } from "../model/prompt.ts";
import { citedIn, countWords, paragraphs, sourceList } from "../research/markdown.ts";
import { quotedEvidence } from "../research/passages.ts";
import { tasksNamedIn } from "../research/question.ts";
import { excerptsOf, type Gathered, gather, provenanceOf } from "../research/research.ts";
import { explainRuling, offencesOfRequest, passGate, rulingOn, Unchecked } from "../research/safety/gate.ts";
import { redact } from "../research/safety/screen.ts";
import { extractiveDraft } from "../research/summarize.ts";
import { answerCommon, HELP, type StoreReader } from "./answers.ts";
import { type CopilotInput, copilotPrompt } from "./prompt.ts";
import { type Reply, tasksOfPlan } from "./wording.ts";

const QUEUE_READ = 20;
const QUOTED_WORDS = 150;
/** A longer question may ask more than its topic's answer gives. */
const PLAIN_QUESTION_WORDS = 8;

interface ChatRequest {
  question: string;
  history: string[];
  reader: StoreReader;
  ask?: Ask;
  tell(progress: string): void;
}

export interface Answered extends Reply {
  by: MadeBy;
  safety: SafetyRuling;
  warnings: string[];
}

async function quoteSources({ question, reader }: ChatRequest, gathered: Gathered): Promise<Reply> {
  const evidence = quotedEvidence(gathered.question, gathered.passages);
  if (!evidence.findings.length) {
    return { text: paragraphs(`I found nothing that answers that. ${evidence.uncertainty}`, HELP), tasks: [] };
  }
  const { text } = extractiveDraft({ question, audience: "technical", words: QUOTED_WORDS }, evidence);
  const origins = evidence.findings.slice(0, citedIn(text).length).map(({ origin }) => origin);
  const provenance = provenanceOf(gathered.sources.filter(({ origin }) => origins.includes(origin)));
  const tasks = await Promise.all(provenance.task_ids.map(reader.task));
  return {
    text: paragraphs(text, sourceList(origins.map((origin, index) => ({ ...origin, number: index + 1 })))),
    tasks: tasks.flatMap((task) => (task && origins.some(({ task_id }) => task_id === task.id) ? task : [])),
    provenance,
  };
}

async function inputOf({ question, history, reader }: ChatRequest, { passages }: Gathered): Promise<CopilotInput> {
  const excerpts = excerptsOf(passages);
  const said = [question, ...history.toReversed(), ...excerpts.map(({ source }) => source.origin.task_id)].join(" ");
  const [queue, plan, ...named] = await Promise.all([
    reader.tasks({}, QUEUE_READ),
    reader.plan(),
    ...tasksNamedIn(said).map(reader.task),
  ]);
  const found = differenceBy(compact(named), queue, ({ id }) => id);
  return { question, history, queue, found, plan, excerpts };
}

/** The model's checked answer, or why there is none. */
async function askModel(request: ChatRequest, ask: Ask, gathered: Gathered): Promise<Answered | string[]> {
  const input = await inputOf(request, gathered);
  request.tell("Asking the model");
  const answer = await ask(copilotPrompt, input);
  if (!answer.ok) return [];
  const grounds = JSON.stringify(copilotPrompt.data(input));
  const keepsFacts = (text: string): boolean => isSupported(text, grounds) && !inventedIn(text, grounds).length;
  const draft = { text: answer.reply.answer.trim(), by: "model" as const };
  if (!keepsFacts(draft.text)) return ["The model's answer did not keep to the store, so the rules answered."];

  request.tell("Checking the answer");
  const { text, ruling } = await passGate({ request: request.question, draft, grounds, keepsFacts }, ask);
  if (text === null) return blocked(ruling);
  const ids = new Set([...(text.match(/\bMU-\d+/g) ?? []), ...answer.reply.task_ids]);
  const known = [...input.queue, ...input.found, ...tasksOfPlan(input.plan)];
  const read = provenanceOf(input.excerpts.map(({ source }) => source));
  return {
    ...{ text, by: "model", safety: ruling, warnings: [] },
    tasks: known.filter(({ id }) => ids.has(id)),
    provenance: { ...read, task_ids: [...read.task_ids, ...known.map(({ id }) => taskId.parse(id))] },
  };
}

function blocked(safety: SafetyRuling): Answered {
  return { text: explainRuling(safety), tasks: [], by: "rules", safety, warnings: [] };
}

function withheld(error: unknown): string[] {
  if (error instanceof Unchecked) return [error.message];
  throw error;
}

async function answerOf(request: ChatRequest): Promise<Answered> {
  const { question, reader, ask, tell } = request;
  const safety = rulingOn(offencesOfRequest(question));
  if (safety.action === "BLOCK") return blocked(safety);
  tell("Reading the queue");
  const common = await answerCommon(reader, question);
  if (common && (!ask || countWords(question) <= PLAIN_QUESTION_WORDS)) {
    return { ...common, by: "rules", safety, warnings: [] };
  }
  tell("Searching the sources");
  const gathered = await gather(question, reader);
  const written = ask ? await askModel(request, ask, gathered).catch(withheld) : [];
  if (!Array.isArray(written)) return written;
  return { ...(common ?? (await quoteSources(request, gathered))), by: "rules", safety, warnings: written };
}

/** Answers a question. It is handed nothing with which it could change the store. */
export async function answerQuestion(request: ChatRequest): Promise<Answered> {
  const { text, tasks, warnings, ...answered } = await answerOf({ ...request, question: redact(request.question) });
  return {
    ...answered,
    text: redact(text),
    tasks: uniqBy(tasks, ({ id }) => id).map(({ id, title }) => ({ id, title: redact(title) })),
    warnings: answered.safety.action === "WARN_USER" ? [...warnings, explainRuling(answered.safety)] : warnings,
  };
}
