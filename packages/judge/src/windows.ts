import { type Conversation, media, type Passage, passageForms } from "@muster/schema/judge";

const MOST_PASSAGES = 192;
/** The mails that it was taught are short, and it overlooks a request among many more sentences. */
const LONG_MAIL = 64;
const PASSAGES_OF_A_LONG_MAIL = 4;

/** As much of a conversation as is read at once, after its subject. */
export interface Window {
  /** The place of each of its passages in the conversation. */
  indexes: number[];
  /** Its messages need not answer each other. */
  isChannel: boolean;
  isChat: boolean;
  isNotes: boolean;
  texts: string[];
  /** For each passage, whether its writer has made it an action item. */
  listed: boolean[];
  automated: boolean[];
  /** For each passage, what code can tell of it, as numbers from 0 to 1. */
  facts: number[][];
  /** For each passage: its turn, its speaker, its parent and its heading. */
  places: number[][];
}

function sizeFor({ medium, passages }: Conversation): number {
  const isLongMail =
    medium === "mail" && passages.some(({ message }, at) => passages[at + LONG_MAIL]?.message === message);
  return isLongMail ? PASSAGES_OF_A_LONG_MAIL : MOST_PASSAGES;
}

/** Windows are cut from the start, so that a new message changes only the last. */
export function* windowsOf(conversation: Conversation, size = sizeFor(conversation)): Generator<Window> {
  const { length } = conversation.passages;
  for (let start = 1; start < length; start += size)
    yield windowOf(conversation, start, Math.min(length, start + size));
}

function windowOf(conversation: Conversation, start: number, end: number): Window {
  const { passages } = conversation;
  const indexes = [0, ...Array.from({ length: end - start }, (_, offset) => start + offset)];
  const placeOf = (index: number): number => Math.max(0, index - start + 1);
  const speakers = [...new Set(indexes.map((index) => passages[index]?.speaker))];
  let turn = 0;
  const places = indexes.map((index) => {
    const { speaker, parent } = passages[index] as Passage;
    turn += Number(opensTurn(passages, index));
    const heading = ancestorsOf(passages, index).find((above) => passages[above]?.form === "heading") ?? 0;
    return [turn, speakers.indexOf(speaker), placeOf(parent), placeOf(heading)];
  });
  const own = indexes.map((index) => passages[index] as Passage);
  return {
    indexes,
    isChannel: conversation.medium === "chat" && !conversation.threaded,
    isChat: conversation.medium === "chat",
    isNotes: conversation.medium === "notes",
    texts: own.map(({ text }) => text),
    listed: own.map(({ listed, box, form }) => Boolean(listed || (box && form !== "sentence"))),
    automated: own.map(({ automated }) => automated === true),
    facts: indexes.map((index) => factsOf(conversation, index)),
    places,
  };
}

function opensTurn(passages: Passage[], index: number): boolean {
  const [before, passage] = [passages[index - 1], passages[index]];
  return index === 1 || before?.message !== passage?.message || before?.speaker !== passage?.speaker;
}

/** The nearest first. */
function ancestorsOf(passages: Passage[], index: number): number[] {
  const parent = passages[index]?.parent ?? 0;
  return parent > 0 ? [parent, ...ancestorsOf(passages, parent)] : [];
}

function factsOf({ medium, threaded, passages }: Conversation, index: number): number[] {
  const passage = passages[index] as Passage;
  const { form, listed, box, linked, automated, after_pause, message, speaker } = passage;
  const items = ancestorsOf(passages, index).filter((above) => passages[above]?.form === "item");
  const isLong = passages.length > MOST_PASSAGES;
  return [
    ...media.map((name) => name === medium),
    ...passageForms.map((name) => name === form),
    ...[threaded, listed, box === "open", box === "ticked", linked, automated, after_pause],
    ...[items.length > 0, items.length > 1, passages[index + 1]?.parent === index],
    ...[opensTurn(passages, index), speaker === passages[0]?.speaker, message === 0],
    ...[message === passages.at(-1)?.message, passages.length <= 3, !passages[0]?.text],
    // A long meeting hands out its work at the end.
    medium === "transcript" && isLong && (index / passages.length) ** 4,
    medium === "transcript" && isLong,
  ].map((fact) => Number(fact ?? 0));
}
