import type { Finding, Mention, Signal } from "@muster/schema";
import { TOO_OLD } from "../fuse/candidates.ts";
import { digest } from "../fuse/names.ts";
import { excerpt, plain, type Sentence, sentencesOf } from "../language/sentences.ts";
import { cut, flawIn, titleOf } from "../language/title.ts";
import { distinctWords } from "../language/words.ts";
import { maskedOpening } from "../model/credentials.ts";
import type { Checked } from "../model/prompt.ts";
import { type ExtractContext, isStillWanted, isTooOld } from "./age.ts";
import { rate, typeOfTitle, urgencyOfWords } from "./classify.ts";
import { resolveDeadline } from "./due.ts";
import { type MailText, noiseIn, ownWords } from "./noise.ts";
import { findPerson, person } from "./people.ts";
import type { Passage } from "./prompt.ts";

const SHORTEST_QUOTE = 10;
const CHARACTERS_SEARCHED = 60_000;
/** Of a title's words, the share that must be in the source, and the share at which it is work already found. */
const GROUNDED = 0.75;
const REPEATED = 0.6;
const CONFIDENCE = 0.6;

function fold(text: string): string {
  return plain(text).toLowerCase();
}

function shareIn(text: string, title: string): number {
  const [words, within] = [distinctWords(fold(title)).filter((word) => word.length >= 3), fold(text)];
  return words.filter((word) => within.includes(word)).length / (words.length || 1);
}

function overlap(a: string, b: string): boolean {
  return fold(a).includes(fold(b)) || fold(b).includes(fold(a));
}

/** The whole sentence, so that a model cannot quote "checkout is down" out of "if checkout is down". */
function sentenceOf(quote: string, signal: Signal, mailText: MailText): Sentence | undefined {
  const text = excerpt(ownWords(signal, mailText), CHARACTERS_SEARCHED);
  if (fold(quote).length < SHORTEST_QUOTE || !fold(text).includes(fold(quote))) return undefined;
  return sentencesOf(text).find(
    (sentence) =>
      sentence.text.length >= SHORTEST_QUOTE &&
      overlap(sentence.text, quote) &&
      [signal.body, signal.title].some((source) => source.includes(sentence.quote)),
  );
}

function assigneeOf(name: string | null, sentence: Sentence, { author, to = [] }: Signal): string | null {
  const named = person(name?.trim());
  if (!named) return null;
  const isInSentence = fold(sentence.text)
    .split(/[^\p{L}\p{N}_-]+/u)
    .includes(fold(named).split(" ")[0] ?? "");
  return (
    findPerson(named, author ? [author, ...to] : to) ??
    (isInSentence && shareIn(sentence.text, named) === 1 ? named : null)
  );
}

/** Keeps of what a model found only what its source bears out. */
export function checkMention(mention: Mention, signal: Signal, mailText: MailText): Checked<Mention> {
  const { quote, role, title, assignee, deadline } = mention;
  const sentence = sentenceOf(quote, signal, mailText);
  if (!sentence) return { rejected: "Its quote is not in the source." };

  const source = `${signal.title}\n${excerpt(signal.body, CHARACTERS_SEARCHED)}`;
  const isGrounded = !flawIn(title) && !title.includes("://") && shareIn(source, title) >= GROUNDED;
  return {
    accepted: {
      quote: sentence.quote,
      role,
      title: cut(isGrounded ? plain(title) : titleOf(sentence.text)),
      assignee: assigneeOf(assignee, sentence, signal),
      deadline: deadline && fold(sentence.text).includes(fold(deadline)) ? deadline : null,
    },
  };
}

/** It waits for a person's yes, and is never critical: only the built-in judge declares an outage. */
function findingOf(mention: Mention, signal: Signal, context: ExtractContext): Finding {
  const { quote, role, title, assignee, deadline } = mention;
  const rating = rate(signal, () => urgencyOfWords(quote));
  const due = (deadline && resolveDeadline(deadline, signal.at, context.zone)) || signal.due;
  const isOld = isTooOld(signal, context) && !isStillWanted(due, context);
  return {
    ...{ slot: `model:${digest(quote)}`, role, title, quote, context: quote, state: "open", starts_in: "triage" },
    type: signal.type ?? typeOfTitle(title) ?? (role === "report" ? "bug" : "chore"),
    ...{ ...rating, urgency: rating.urgency === "critical" ? "high" : rating.urgency },
    ...{ assignee: assignee ?? signal.assignee, due, confidence: CONFIDENCE, made_by: "model" },
    dropped: isOld ? TOO_OLD : flawIn(title),
  };
}

export function isMention({ slot }: Finding): boolean {
  return slot.startsWith("model:");
}

function completed(known: Finding, { assignee, due, confidence }: Finding): Finding {
  if (known.starts_in !== "triage" || !((assignee && !known.assignee) || (due && !known.due))) return known;
  return {
    ...known,
    assignee: known.assignee ?? assignee,
    due: known.due ?? due,
    confidence: Math.max(known.confidence, confidence),
    made_by: "model",
  };
}

function withFinding(findings: Finding[], found: Finding): Finding[] {
  const work = findings.filter(({ role }) => role !== "remark");
  const same = work.find(({ quote }) => overlap(quote, found.quote));
  if (same) return findings.map((finding) => (finding === same ? completed(same, found) : finding));
  const repeats = ({ role, title, quote }: Finding): boolean =>
    (role === "report" && found.role === "report") || shareIn(`${title} ${quote}`, found.title) >= REPEATED;
  return found.dropped || work.some(repeats) ? findings : [...findings, found];
}

/**
 * The rules' findings, all of them, with what a model adds: further work, and the owner or deadline of work that is in
 * doubt. A mention outlasts an edit of its signal for as long as its quote does.
 */
export function withMentions(
  findings: Finding[],
  mentions: Mention[],
  signal: Signal,
  context: ExtractContext,
): Finding[] {
  return mentions
    .filter(({ quote }) => signal.body.includes(quote) || signal.title.includes(quote))
    .map((mention) => findingOf(mention, signal, context))
    .reduce(withFinding, findings);
}

const CHARACTERS_SENT = 40_000;
/** Whole lines where it can. */
const PASSAGE = /[\s\S]{1,4000}$|[\s\S]{2000,4000}\n|[\s\S]{1,4000}/gu;
/** A question, a mention, or a script that the rules do not read. */
const MAY_ASK = /[?？]|(?<!\w)@\w|[^\P{L}\p{sc=Latin}]/u;

function isUnsure({ role, starts_in, context = "" }: Finding): boolean {
  return role === "remark" ? MAY_ASK.test(context) : starts_in === "triage";
}

function isWorthReading(signal: Signal, findings: Finding[], context: ExtractContext): boolean {
  if (signal.capture || noiseIn(signal) || isTooOld(signal, context)) return false;
  return signal.kind === "message" ? findings.some(isUnsure) : signal.kind === "email" || signal.kind === "meeting";
}

/** What a model should read of a signal: mail and meetings, and the chat that the rules are unsure of. */
export function passagesOf(signal: Signal, findings: Finding[], context: ExtractContext): Passage[] {
  if (!isWorthReading(signal, findings, context)) return [];
  const { kind, title, author = null } = signal;
  const quotes = findings.filter(({ role }) => role !== "remark").map(({ quote }) => quote);
  return (maskedOpening(ownWords(signal, context.mailText), CHARACTERS_SENT).match(PASSAGE) ?? []).map((text) => ({
    kind,
    title: maskedOpening(title, 200),
    author,
    text,
    known: quotes.filter((quote) => text.includes(quote)),
  }));
}
