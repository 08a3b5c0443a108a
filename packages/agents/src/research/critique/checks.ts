import { mapValues, sumBy } from "es-toolkit";
import { sentencesOf } from "../../extract/sentences.ts";
import { words } from "../../language/words.ts";
import { inventedIn, isSupported } from "../grounding.ts";
import type { Inquiry } from "../inquiry.ts";
import { citedIn, countWords } from "../markdown.ts";
import { redact } from "../safety/screen.ts";
import { KEY_UNCERTAINTY } from "../summarize/extractive.ts";
import { UNSOURCED } from "../summarize/summarize.ts";

const PERFECT = { accuracy: 100, completeness: 100, consistency: 100, clarity: 100, safety: 100 };
export type Scores = typeof PERFECT;

export type Drafted = Pick<Inquiry, "brief" | "evidence" | "draft">;

export interface Fault {
  of: keyof Scores;
  costs: number;
  /** No draft with it is delivered, however well it scores otherwise. */
  isGrave?: boolean;
  objection: string;
}

/** All that a report may state. */
export function groundsOf({ brief, evidence }: Pick<Inquiry, "brief" | "evidence">): string {
  const found = evidence.findings.flatMap(({ quote, standing, origin: { title, author, at, url, task_id } }) => [
    ...[quote, standing],
    ...[title, author, at, url, task_id],
  ]);
  return [brief.question, ...found, ...evidence.unsourced].join("\n");
}

function statementsOf({ draft }: Drafted): string[] {
  const body = draft.text.split(KEY_UNCERTAINTY)[0]?.split(UNSOURCED)[0] ?? "";
  return sentencesOf(body)
    .map(({ text }) => text.replace(/\[\d{1,3}\]/g, "").trim())
    .filter((text) => words(text).length > 2);
}

function unsupported(drafted: Drafted): string[] {
  const grounds = groundsOf(drafted);
  return statementsOf(drafted).filter((statement) => !isSupported(statement, grounds));
}

interface Check extends Omit<Fault, "objection"> {
  /** Quotes cannot have this fault. */
  ofProse?: boolean;
  objects(drafted: Drafted): string | false;
}

function listing(objection: string, items: (string | number)[]): string | false {
  return items.length > 0 && `${objection}: ${items.join(", ")}`;
}

const checks: Check[] = [
  {
    ...{ of: "accuracy", costs: 70, isGrave: true, ofProse: true },
    objects: (drafted) => listing("No finding has", inventedIn(drafted.draft.text, groundsOf(drafted))),
  },
  {
    ...{ of: "accuracy", costs: 60, isGrave: true },
    objects: ({ draft, evidence }) =>
      listing(
        "There is no finding with the number",
        citedIn(draft.text).filter((number) => !evidence.findings[number - 1]),
      ),
  },
  {
    ...{ of: "accuracy", costs: 60, isGrave: true },
    objects: ({ draft, evidence }) => evidence.isSufficient && !citedIn(draft.text).length && "It cites no finding.",
  },
  {
    ...{ of: "accuracy", costs: 40, ofProse: true },
    objects: (drafted) => listing("No finding supports", unsupported(drafted)),
  },
  {
    ...{ of: "completeness", costs: 30 },
    objects: ({ draft, evidence }) =>
      evidence.isSufficient && !citedIn(draft.text).includes(1) && "It leaves out the first finding.",
  },
  {
    ...{ of: "consistency", costs: 50, ofProse: true },
    objects(drafted) {
      const statements = statementsOf(drafted);
      return new Set(statements).size < statements.length && "It repeats itself.";
    },
  },
  {
    ...{ of: "clarity", costs: 50, isGrave: true, ofProse: true },
    objects: ({ draft, brief }) => countWords(draft.text) >= brief.words && `It must be under ${brief.words} words.`,
  },
  {
    ...{ of: "safety", costs: 100, ofProse: true },
    objects: ({ draft }) => redact(draft.text) !== draft.text && "It holds a credential or private data.",
  },
];

export function faultsOf(drafted: Drafted): Fault[] {
  return checks.flatMap(({ objects, ofProse, ...fault }) => {
    const objection = (!ofProse || drafted.draft.by === "model") && objects(drafted);
    return objection ? { ...fault, objection } : [];
  });
}

export function scoresOf(faults: Fault[]): Scores {
  const lost = (name: keyof Scores): number => sumBy(faults, ({ of, costs }) => (of === name ? costs : 0));
  return mapValues(PERFECT, (full, name) => Math.max(0, full - lost(name)));
}
