import type { MadeBy, SafetyRuling } from "@muster/schema";
import type { Interpretation } from "@muster/schema/question";
import { uniqBy } from "es-toolkit";
import { quotedEvidence } from "../research/evidence.ts";
import { citedIn, countWords, paragraphs, sourceList } from "../research/markdown.ts";
import { gather, provenanceOf } from "../research/research.ts";
import { explainRuling, offencesOfRequest, rulingOn, Unchecked } from "../research/safety/gate.ts";
import { redact } from "../research/safety/screen.ts";
import { extractiveDraft } from "../research/summarize.ts";
import { answerExactly, HELP } from "./answers.ts";
import { askModel, type ChatRequest, type Written } from "./by-model.ts";
import type { Reply } from "./wording.ts";

const QUOTED_WORDS = 220;
/** A longer question may ask more than a filter's answer gives. */
const PLAIN_QUESTION_WORDS = 8;
/** The sources are quoted only for a question that is clearly about them. */
const RESEARCH_FROM = 0.5;

export interface Answered extends Reply {
  by: MadeBy;
  safety: SafetyRuling;
  warnings: string[];
}

function declined(reason: string): Reply {
  return { text: paragraphs(`I do not know. ${reason}`, HELP), tasks: [] };
}

async function quoteSources({ question, reader }: ChatRequest): Promise<Reply> {
  const gathered = await gather(question, reader);
  const evidence = quotedEvidence(gathered.question, gathered.passages, reader.zone);
  if (!evidence.isSufficient) return declined(evidence.uncertainty);
  if (evidence.findings[0]?.confidence === "low")
    return declined('Nothing that I found is near enough. "muster ask" shows the nearest.');
  const brief = { question, audience: "technical" as const, words: QUOTED_WORDS };
  const { text } = extractiveDraft(brief, evidence);
  const origins = evidence.findings.slice(0, citedIn(text).length).map(({ origin }) => origin);
  const provenance = provenanceOf(gathered.sources.filter(({ origin }) => origins.includes(origin)));
  const tasks = await Promise.all(provenance.task_ids.map(reader.task));
  return {
    text: paragraphs(text, sourceList(origins.map((origin, index) => ({ ...origin, number: index + 1 })))),
    tasks: tasks.flatMap((task) => (task && origins.some(({ task_id }) => task_id === task.id) ? task : [])),
    provenance,
  };
}

function unanswered(request: ChatRequest, { intent, certainty }: Interpretation): Reply | Promise<Reply> {
  if (intent === "research" && certainty.intent >= RESEARCH_FROM) return quoteSources(request);
  return declined(
    intent === "other"
      ? "The queue does not record that, or no filter can ask for it."
      : 'I am not sure what you mean. Ask in other words, or use a filter: "muster list --where".',
  );
}

function blocked(safety: SafetyRuling): Answered {
  return { text: explainRuling(safety), tasks: [], by: "rules", safety, warnings: [] };
}

function withheld(error: unknown): Written {
  if (error instanceof Unchecked) return { warning: error.message };
  throw error;
}

async function answerOf(request: ChatRequest): Promise<Answered> {
  const { question, history, reader, model, tell } = request;
  const safety = rulingOn(offencesOfRequest(question));
  if (safety.action === "BLOCK") return blocked(safety);
  tell("Reading the queue");
  const meaning = await reader.interpreter.interpret(question);
  const exact = await answerExactly(reader, meaning);
  // A model does better with a summary, and with a question that leans on the one before.
  const isPlain = countWords(question) <= PLAIN_QUESTION_WORDS && meaning.intent !== "summary" && !history.length;
  const ask = exact && isPlain ? undefined : await model();
  const { reply, ruling, warning } = ask ? await askModel(request, ask).catch(withheld) : ({} as Written);
  if (ruling) return reply ? { ...reply, by: "model", safety: ruling, warnings: [] } : blocked(ruling);
  return {
    ...(exact ?? (await unanswered(request, meaning))),
    by: "rules",
    safety,
    warnings: warning ? [warning] : [],
  };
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
