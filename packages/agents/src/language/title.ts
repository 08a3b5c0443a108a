import { isFiller, spelledOut } from "./cues.ts";

const LONGEST = 200;
const LONGEST_JUDGED = 100;
const LONGEST_TOPIC = 50;
const PAIRS = ["()", "[]", "“”", '""', "``"];

export function cut(title: string, longest = LONGEST): string {
  if (title.length <= longest) return title;
  return `${title.slice(0, longest - 1).replace(/ \S{0,20}$|[\ud800-\udbff]$/, "")}…`;
}

/** Some words from the middle of a sentence, without the marks that they have lost the partners of. */
function trimmed(words: string): string {
  const whole = PAIRS.reduce((text, [open = "", close = ""]) => {
    const [opened, closed] = [text.split(open).length - 1, text.split(close).length - 1];
    const isPaired = open === close ? opened % 2 === 0 : opened === closed;
    return isPaired ? text : text.replaceAll(open, "").replaceAll(close, "");
  }, words);
  return whole.replace(/^(?:\[[ x]\]|[ ,:;|—–-]){1,20}|[ .,:;!|。！？—–-]{1,20}$/gi, "");
}

/** A name such as "db-1" or "iOS" keeps its case. */
export function titleOf(phrase: string): string {
  const words = trimmed(phrase);
  const isWord = /^\p{Ll}+(?:[ ,']|$)/u.test(words);
  return cut(isWord ? words.charAt(0).toUpperCase() + words.slice(1) : words, LONGEST_JUDGED);
}

/** A phrase that ends in "invoice" must not leave out the "4411" that follows in its sentence. */
export function withNumber(phrase: string, sentence: string): string {
  const rest = sentence.includes(phrase) ? sentence.slice(sentence.indexOf(phrase) + phrase.length) : "";
  return phrase + (/^(?: (?:on|for|in|to|of))? [#!]?[\w.-]*\d[\w.-]*(?=[?!,;)]|$| )/.exec(rest)?.[0] ?? "");
}

/** "Open a ticket" says nothing in a queue, and "Open a ticket: slow export" does. */
export function withTopic(title: string, words = ""): string {
  const topic = cut(trimmed(words), LONGEST_TOPIC);
  if (title.toLowerCase().includes(topic.toLowerCase())) return title;
  if (topic.toLowerCase().includes(title.toLowerCase())) return titleOf(topic);
  return `${cut(title.replace(/\?$/, ""), LONGEST_JUDGED - topic.length - 2)}: ${topic}`;
}

/** Why a title is too poor to make a task of, if it is. */
export function flawIn(title: string): string | undefined {
  if (isFiller(title)) return "Its title is filler.";
  const letters = spelledOut(title).match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  return letters < 5 ? "Its title has under 5 letters or digits." : undefined;
}
