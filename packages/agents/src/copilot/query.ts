// From what the encoder has read in a question to a filter.
import { type Interpretation, type TallyField, type TaskOrder, termOf } from "@muster/schema/question";
import { partition, uniq } from "es-toolkit";
import { withKnownNames } from "./names.ts";
import type { QueueReader } from "./reader.ts";

export interface Query {
  where: string;
  order: TaskOrder;
  by: TallyField;
}

interface Term {
  /** Empty for a word to search for. A time's includes its operator. */
  field: string;
  text: string;
  isNegated: boolean;
}

/** Below these the encoder is wrong about as often as right, on questions that it was not trained on. */
const SURE_FROM = { intent: 0.55, parts: 0.55 };
const TIMED = /^(due|created|closed)(.+)$/;

function termOfValue({ tag, text: name, isNegated }: Interpretation["values"][number]): Term {
  const [, timed, operator] = TIMED.exec(tag) ?? [];
  if (timed) return { field: tag, text: termOf(timed, name, operator), isNegated };
  if (tag === "topic") return { field: "", text: `(${termOf("label", name)} OR ${termOf("", name)})`, isNegated };
  const field = tag === "word" ? "" : tag;
  return { field, text: termOf(field, name), isNegated };
}

function anyOf(terms: string[]): string {
  return terms.length > 1 ? `(${terms.join(" OR ")})` : terms.join("");
}

/** Two values of one field are alternatives, unless it is among those of which a task must have `each`. */
function conditionsOf(terms: Term[], each: string[]): string[] {
  return [...Map.groupBy(terms, ({ field }) => field)].flatMap(([field, own]) => {
    const texts = uniq(own.map(({ text }) => text));
    return each.includes(field) ? texts : anyOf(texts);
  });
}

/** Nothing, if it is unclear which conditions an "or" joins. */
function meantBy(terms: Term[], join: string | undefined, question: string): string[] | undefined {
  const isListing = /,|\/|\b(?:or|and)\b/i.test(question) && join !== "all";
  const each = ["is", ...(isListing ? [] : ["", "label"])];
  if (join !== "or") return conditionsOf(terms, each);
  const [flags, others] = partition(terms, ({ field }) => field === "is");
  if (flags.length > 1) return [...conditionsOf(flags, []), ...conditionsOf(others, each)];
  const alternatives = conditionsOf(terms, []);
  return alternatives.length > 2 ? undefined : [anyOf(alternatives)];
}

/** Nothing, if the encoder is not sure what is asked. */
export async function queryOf(reader: QueueReader, meaning: Interpretation): Promise<Query | undefined> {
  const { question, terms, certainty } = meaning;
  if (certainty.intent < SURE_FROM.intent || certainty.parts < SURE_FROM.parts) return undefined;
  const fields = terms.map(({ term, isNegated }) => ({ field: term.replace(/:.*/, ""), text: term, isNegated }));
  const option = (name: string): string | undefined =>
    fields.find(({ field }) => field === name)?.text.replace(/.*:/, "");
  const conditions = [
    ...fields.filter(({ field }) => !["join", "order", "by"].includes(field)),
    ...(await withKnownNames(reader, meaning)).filter(({ tag }) => tag !== "day").map(termOfValue),
  ];
  const [negated, rest] = partition(conditions, ({ isNegated }) => isNegated);
  const meant = meantBy(rest, option("join"), question);
  // To name a status lets closed tasks in, and "not in progress" does not ask for them.
  const isOfState = ({ field }: Term): boolean => field === "status" || field.startsWith("closed");
  const open = negated.some(isOfState) && !rest.some(isOfState) ? ["status:open"] : [];
  const where = [...(meant ?? []), ...open, ...negated.map(({ text }) => `-${text}`)].join(" ").trim();
  return (
    meant && { where, order: (option("order") ?? "rank") as TaskOrder, by: (option("by") ?? "assignee") as TallyField }
  );
}
