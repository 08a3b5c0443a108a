import { uniq } from "es-toolkit";
import { z } from "zod";
import type { Prompt } from "../model/prompt.ts";
import type { Brief, Inquiry, Outline, Step, Tools } from "./inquiry.ts";
import { readQuestion, subjectOf } from "./question.ts";

const reply = z.object({ steps: z.array(z.string()), keywords: z.array(z.string()), confidence: z.number() });

const outlinePrompt: Prompt<Brief, z.infer<typeof reply>> = {
  name: "outline",
  version: 1,
  tier: "reasoning",
  instructions:
    "You plan how to answer a question from a software team's issues, alerts, mail, chat and notes. " +
    "Give 3 to 7 short steps, up to 8 single words that those sources might use for the subject, " +
    "and your confidence in the outline from 0 to 100.",
  data: ({ question, background }) => ({ question, background }),
  reply,
};

const STEPS = { fewest: 3, most: 7 };
const KEYWORDS_AT_MOST = 8;
const CONFIDENT_FROM = 50;

function plainOutline(question: string): Outline {
  const { kind, concepts } = readQuestion(question);
  const steps = [
    `Search the sources for: ${subjectOf(concepts)}`,
    "Follow the matches to the rest of their tasks and threads",
    `Quote the passages that give ${kind.noun}`,
    "Say what the sources leave open",
  ];
  return { steps, keywords: [], confidence: concepts.length ? CONFIDENT_FROM : 0 };
}

function flawIn({ steps, confidence }: Outline): string | undefined {
  if (steps.length < STEPS.fewest) return `The model gave fewer than ${STEPS.fewest} steps.`;
  if (confidence < CONFIDENT_FROM || confidence > 100) return `The model's confidence was ${confidence}.`;
  return undefined;
}

function stepOf(outline: Outline, by: Step<"outline">["by"], reason: string): Step<"outline"> {
  return { adds: { outline }, by, reasons: [reason], confidence: outline.confidence / 100 };
}

export async function outline({ brief }: Pick<Inquiry, "brief">, { ask }: Tools): Promise<Step<"outline">> {
  const answer = await ask?.(outlinePrompt, brief);
  if (!answer?.ok) return stepOf(plainOutline(brief.question), "rules", answer?.cause ?? "No model is set.");
  const proposed = {
    steps: uniq(answer.reply.steps.map((step) => step.trim()).filter(Boolean)).slice(0, STEPS.most),
    keywords: uniq(answer.reply.keywords).slice(0, KEYWORDS_AT_MOST),
    confidence: answer.reply.confidence,
  };
  const flaw = flawIn(proposed);
  return flaw
    ? stepOf(plainOutline(brief.question), "rules", flaw)
    : stepOf(proposed, "model", "The outline is sound.");
}
