// "Northwind's tickets" and "billing tickets" sound like "Ana's tickets". Only the store knows what each name is.
import { type Interpretation, termOf } from "@muster/schema/question";
import { escapeRegExp } from "es-toolkit";
import { words } from "../language/words.ts";
import type { QueueReader } from "./reader.ts";

type Value = Interpretation["values"][number];

const NAMING = ["assignee", "author", "label", "source"];
const LABELS_SOUGHT = 300;

/** A member, a source, or a label. A label that is not called one is a `topic`, which a task's words may have too. */
interface Name {
  tag: "assignee" | "source" | "topic";
  name: string;
  pattern: RegExp;
}

function nameOf(tag: Name["tag"], name: string, spelling = name): Name {
  const parts = spelling
    .split(/[ _-]+/)
    .map(escapeRegExp)
    .join("[ _-]");
  return { tag, name, pattern: new RegExp(`(?<![\\p{L}\\p{N}])${parts}(?:['’]?s)?(?![\\p{L}\\p{N}])`, "iu") };
}

async function namesOf(reader: QueueReader): Promise<Name[]> {
  const inUse = async (field: "label" | "source"): Promise<string[]> =>
    (await reader.tally("", field)).slice(0, LABELS_SOUGHT).flatMap(({ name }) => name ?? []);
  const names = [
    ...reader.members.flatMap((name) => [name, name.replace(/ .*/, "")].map((it) => nameOf("assignee", name, it))),
    ...(await inUse("source")).map((name) => nameOf("source", name)),
    ...(await inUse("label")).map((name) => nameOf("topic", name)),
  ];
  return names.filter(({ name }) => words(name).length > 0);
}

async function isInUse(reader: QueueReader, { tag, text }: Value): Promise<boolean> {
  if ((tag === "assignee" || tag === "author") && reader.isMember(text)) return true;
  return (await reader.list(`${termOf(tag, text)} status:any`, "rank", 1)).length > 0;
}

/** The names that a text holds, and what is left of it. */
function split(text: string, names: Name[]): { found: Name[]; rest: string } {
  let rest = text;
  const found = names.filter(({ pattern }) => {
    const before = rest;
    rest = rest.replace(pattern, " ");
    return rest !== before;
  });
  return { found, rest };
}

async function placed(reader: QueueReader, given: Value, names: Name[]): Promise<Value[]> {
  const value = { ...given, text: given.text.replace(/^#(?=\D)/, "") };
  if (value.tag !== "word" && (!NAMING.includes(value.tag) || (await isInUse(reader, value)))) return [value];
  if (reader.isMember(value.text)) return [{ ...value, tag: "assignee" }];
  const { found, rest } = split(value.text, names);
  // A phrase that only holds a name, such as "billing export", is searched for whole.
  if (!found.length || words(rest).length > 0) return [{ ...value, tag: "word" }];
  const isSame = (tag: Name["tag"]): boolean =>
    `${value.tag} ${tag}` === "author assignee" || `${value.tag} ${tag}` === "label topic";
  return found.map(({ tag, name }) => ({ ...value, tag: isSame(tag) ? value.tag : tag, text: name }));
}

/** A question's values as what the store knows them to be, with the team's names that the encoder has passed over. */
export async function withKnownNames(
  reader: QueueReader,
  { question, terms, values }: Interpretation,
): Promise<Value[]> {
  const names = await namesOf(reader);
  const unread = values.reduce((text, value) => text.replace(value.text, " "), question);
  // A label may be called as a term is, such as "bug" or "blocked".
  const meant = new Set(terms.flatMap(({ term }) => words(term)));
  const missed = split(unread, names).found.filter(({ name }) => !words(name).some((word) => meant.has(word)));
  const known = await Promise.all(values.map((value) => placed(reader, value, names)));
  return [...known.flat(), ...missed.map(({ tag, name }) => ({ tag, text: name, isNegated: false }))];
}
