import { distinctWords, IS_UNSPACED, words } from "@muster/agents/language/words";
import type { Signal } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables";
import type { Context } from "./runtime/context.ts";
import { mapInTurns } from "./turns.ts";

/** A text is found by this much of its beginning, which bounds what a pasted log costs. */
export const CHARACTERS_INDEXED = 200_000;
const TERMS_INDEXED = 5000;
const TERMS_SOUGHT = 16;

const TOO_COMMON = new Set(
  "a an and are as at be by for from has have i in is it of on or that the this to was we with".split(" "),
);

function runsIn(text: string): string[] {
  const plain = text
    .slice(0, CHARACTERS_INDEXED)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return distinctWords(plain);
}

/** A `tsvector` of whole words, and of the parts of names such as `parseInvoice`. No term needs quoting. */
export function termsOf(text: string): string {
  const terms = new Set<string>();
  for (const run of runsIn(text)) {
    const word = run.toLowerCase();
    if (IS_UNSPACED.test(run)) for (const part of [...words(run), ...run]) terms.add(part);
    else if (!TOO_COMMON.has(word)) terms.add(word);
    if (word !== run) for (const part of run.split(/(?<=\p{Ll})(?=\p{Lu})/u).slice(1)) terms.add(part.toLowerCase());
    if (terms.size >= TERMS_INDEXED) break;
  }
  return [...terms].join(" ");
}

/** The words that a query asks for. */
export function wordsSought(query: string): string[] {
  const sought = runsIn(query).flatMap((run) => (IS_UNSPACED.test(run) ? words(run) : run.toLowerCase()));
  return [...new Set(sought)].filter((word) => !TOO_COMMON.has(word)).slice(0, TERMS_SOUGHT);
}

function formsOf(word: string): string[] {
  const [root = ""] = /^\p{L}+$/u.test(word) ? words(word) : [];
  // The index holds whole words, so a stem must be their prefix: "retri" and "share" would miss "retry" and "sharing".
  const stem = root.replace(/i$/, "y").replace(/(?<=.{4})e$/, "");
  return stem.length > 3 && stem !== word ? [word, stem] : [word];
}

/** A `tsquery` for all of these words, each as the start of a word or in another of its forms. */
export function queryFor(sought: string[]): string {
  const asPrefix = (form: string): string => (form.length > 1 ? `${form}:*` : form);
  return sought.map((word) => `(${formsOf(word).map(asPrefix).join(" | ")})`).join(" & ");
}

export async function indexSignals({ store }: Context, signals: { id: number; signal: Signal }[]): Promise<void> {
  const rows = await mapInTurns(
    signals.filter(({ signal }) => signal.kind !== "event"),
    ({ id, signal: { id: first, name = "", keys = [], title, labels = [], body, capture } }) => ({
      id,
      terms: termsOf([capture ? "" : first, name, ...keys, title, ...labels, body].join("\n")),
    }),
  );
  await store.search.saveSignalTerms(rows);
}

interface Worded {
  task: Pick<TaskRow, "id" | "title" | "description" | "labels" | "hidden" | "overrides">;
  comments: string[];
}

/** Most tasks say nothing that their signals do not, and cost the index nothing. */
function hasOwnWords({ task: { hidden, overrides }, comments }: Worded): boolean {
  return hidden || comments.length > 0 || Boolean(overrides.title ?? overrides.description ?? overrides.labels);
}

export async function indexTasks({ store }: Context, tasks: Worded[], known: number[]): Promise<void> {
  const rows = tasks.filter(hasOwnWords).map(({ task: { id, title, labels, description }, comments }) => ({
    id,
    terms: termsOf([title, ...labels, description, ...comments].join("\n")),
  }));
  const wordless = known.filter((id) => !rows.some((row) => row.id === id));
  await Promise.all([store.search.saveTaskTerms(rows), wordless.length && store.search.deleteTaskTerms(wordless)]);
}
