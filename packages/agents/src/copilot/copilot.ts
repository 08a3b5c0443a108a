import type { MadeBy, SafetyRuling } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { differenceBy, uniqBy } from "es-toolkit";
import type { Ask } from "../model/prompt.ts";
import { inventedIn, isSupported } from "../research/grounding.ts";
import { citedIn, countWords, paragraphs, sourceList } from "../research/markdown.ts";
import { tasksNamedIn } from "../research/question.ts";
import { quotedEvidence } from "../research/research/quotes.ts";
import { excerptsOf, type Gathered, gather, provenanceOf } from "../research/research/research.ts";
import { explainRuling, offencesOfRequest, passGate, rulingOn, Unchecked } from "../research/safety/gate.ts";
import { redact } from "../research/safety/screen.ts";
import { extractiveDraft } from "../research/summarize/extractive.ts";
import { HELP } from "./answers.ts";
import { type Briefing, copilotPrompt } from "./prompt.ts";
import type { Reply, StoreReader } from "./reader.ts";
import { answerCommon } from "./topics.ts";
import { tasksOfPlan } from "./wording.ts";

const QUEUE_READ = 20;
const QUOTED_WORDS = 150;
/** A longer question may ask more than its topic's answer gives. */
const PLAIN_QUESTION_WORDS = 8;

export interface ChatRequest {
  question: string;
  history: string[];
  desk: StoreReader;
  ask?: Ask;
  tell(progress: string): void;
}

export interface Answered extends Reply {
  by: MadeBy;
  safety: SafetyRuling;
  warnings: string[];
}

async function quoteSources({ question, desk }: ChatRequest, gathered: Gathered): Promise<Reply> {
  const evidence = quotedEvidence(gathered.question, gathered.passages);
  if (!evidence.findings.length) {
    return { text: paragraphs(`I found nothing that answers that. ${evidence.uncertainty}`, HELP), tasks: [] };
  }
  const { text } = extractiveDraft({ question, audience: "technical", words: QUOTED_WORDS }, evidence);
  const origins = evidence.findings.slice(0, citedIn(text).length).map(({ origin }) => origin);
  const provenance = provenanceOf(gathered.sources.filter(({ origin }) => origins.includes(origin)));
  const tasks = await Promise.all(provenance.task_ids.map(desk.task));
  return {
    text: paragraphs(text, sourceList(origins.map((origin, index) => ({ ...origin, number: index + 1 })))),
    tasks: tasks.flatMap((task) => (task && origins.some(({ task_id }) => task_id === task.id) ? task : [])),
    provenance,
  };
}

async function briefingOf({ question, history, desk }: ChatRequest, { passages }: Gathered): Promise<Briefing> {
  const excerpts = excerptsOf(passages);
  const said = [question, ...history.toReversed(), ...excerpts.map(({ source }) => source.origin.task_id)].join(" ");
  const [queue, plan, ...named] = await Promise.all([
    desk.tasks({}, QUEUE_READ),
    desk.plan(),
    ...tasksNamedIn(said).map(desk.task),
  ]);
  const found = differenceBy(
    named.filter((task) => task !== undefined),
    queue,
    ({ id }) => id,
  );
  return { question, history, queue, found, plan, excerpts };
}

/** The model's checked answer, or why there is none. */
async function askModel(request: ChatRequest, ask: Ask, gathered: Gathered): Promise<Answered | string[]> {
  const briefing = await briefingOf(request, gathered);
  request.tell("Asking the model");
  const answer = await ask(copilotPrompt, briefing);
  if (!answer.ok) return [];
  const grounds = JSON.stringify(copilotPrompt.data(briefing));
  const keepsFacts = (text: string): boolean => isSupported(text, grounds) && !inventedIn(text, grounds).length;
  const draft = { text: answer.reply.answer.trim(), by: "model" as const };
  if (!keepsFacts(draft.text)) return ["The model's answer did not keep to the store, so the rules answered."];

  request.tell("Checking the answer");
  const { text, ruling } = await passGate({ request: request.question, draft, grounds, keepsFacts }, ask);
  if (text === null) return blocked(ruling);
  const ids = new Set([...(text.match(/\bMU-\d+/g) ?? []), ...answer.reply.task_ids]);
  const known = [...briefing.queue, ...briefing.found, ...tasksOfPlan(briefing.plan)];
  const read = provenanceOf(briefing.excerpts.map(({ source }) => source));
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
  const { question, desk, ask, tell } = request;
  const safety = rulingOn(offencesOfRequest(question));
  if (safety.action === "BLOCK") return blocked(safety);
  tell("Reading the queue");
  const common = await answerCommon(desk, question);
  if (common && (!ask || countWords(question) <= PLAIN_QUESTION_WORDS)) {
    return { ...common, by: "rules", safety, warnings: [] };
  }
  tell("Searching the sources");
  const gathered = await gather(question, desk);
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
