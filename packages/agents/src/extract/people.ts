import type { Conversation, Passage, Signal, Verdict } from "@muster/schema";

export const HANDLE = "(?<![\\w.])@[\\p{L}\\d][\\p{L}\\d_.-]{0,60}(?<![.-])";

const SHARED_MAILBOX =
  /^(?:support|help|info|team|all|everyone|users|dev|devs|eng|engineering|ops|oncall|on-call|security|sales|billing|admin|contact|alerts?|staff|platform|[\w.]+-(?:team|dev|list|all|users))@|@(?:lists?\.|googlegroups)/i;
const BROADCAST = /^(?:here|channel|everyone|all|team)$/i;
const MENTION = new RegExp(`(?<!\\b(?:[Tt]hanks|[Tt]hx|cc|CC|with|from|to|by|for|of|per):? )${HANDLE}(?!'s)`, "gu");
/** The first of several names, without the marks around it. */
const FIRST_NAME = /[\p{L}\d][\p{L}\d_.@'-]*(?: \p{Lu}[\p{L}.'-]*){0,2}(?<![.'-])/u;
/** So many passages on, an answer is no longer to the question. */
const ANSWER_WITHIN = 4;

/** The person that some words name, without an "@". "@here" names nobody. */
export function person(words: string | undefined): string | undefined {
  const name = FIRST_NAME.exec(words ?? "")?.[0].replace(/'s$|'ll$/, "");
  return name && !BROADCAST.test(name) ? name : undefined;
}

/** The first person whom `text` turns to with an @-mention. */
export function mentioned(text: string): string | undefined {
  return text.includes("@") ? text.match(MENTION)?.map(person).find(Boolean) : undefined;
}

/** The one person to whom a mail is written. A copy asks nothing. */
export function addressee({ to = [] }: Signal): string | undefined {
  const [only, ...others] = to;
  return only && others.length === 0 && !SHARED_MAILBOX.test(only) ? only : undefined;
}

/** The one of `people` whose name or address begins with `name`. */
export function findPerson(name: string, people: Iterable<string>): string | undefined {
  const wanted = nameParts(name);
  const found = [...people].filter((other) => wanted.every((part, index) => nameParts(other)[index] === part));
  return found.length === 1 ? found[0] : undefined;
}

function nameParts(name: string): string[] {
  return name.toLowerCase().split(/[ ._@]/);
}

/** Whom the judge's words stand for. `signal` is the one that holds them. */
export function resolveOwner(
  owner: NonNullable<Verdict["owner"]>,
  signal: Signal,
  { medium, passages }: Conversation,
): string | undefined {
  const { speaker, text, message } = passages[owner.passage] as Passage;
  // In minutes, "I" is whoever spoke and not whoever wrote.
  if (owner.form === "speaker") return (signal.kind === "meeting" && medium === "notes" ? "" : speaker) || undefined;
  const around = [
    ...passages.slice(owner.passage, owner.passage + ANSWER_WITHIN),
    ...passages.slice(Math.max(1, owner.passage - ANSWER_WITHIN), owner.passage).reverse(),
  ];
  const others = around.filter((it) => it.speaker !== speaker && !it.automated).map((it) => it.speaker);
  if (owner.form === "addressee") {
    const own = around.filter((it) => it.message === message && it.speaker === speaker).map((it) => it.text);
    return mentioned([text, ...own].join(" ")) ?? (signal.to?.length ? addressee(signal) : others[0] || undefined);
  }
  const name = person(owner.text);
  if (!name || owner.text.startsWith("@")) return name;
  return findPerson(name, new Set([...others, ...(signal.to ?? [])])) ?? name;
}
