import type { Candidate, Finding, Judge, Signal } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { firstWord, isVerb } from "../language/verbs.ts";
import { mayMakeTask } from "./age.ts";
import type { Talk } from "./conversations.ts";
import { captureFinding, itemFindings } from "./explicit.ts";
import { type Part, partsOf } from "./findings.ts";
import { withForeign } from "./foreign.ts";
import { withOutages } from "./outages.ts";
import {
  candidatesOf,
  type ExtractOptions,
  findingsByMessage,
  type Keyed,
  keyOf,
  type Message,
  type Slotted,
  talkCandidates,
  withSlots,
} from "./parts.ts";
import { inEachCopy, readingOf } from "./reading.ts";
import { alarmIn, isJudged } from "./remarks.ts";

/** While the judge reads one, the next are made ready. */
export const CONVERSATIONS_AT_ONCE = 4;

/** The work in a signal that is no talk, and so needs no judge. */
export function extractItem(message: Message, zone: string): Candidate[] {
  const { signal, received_at } = message;
  if (signal.capture) return candidatesOf(message, [captureFinding(signal, zone)]);
  return signal.kind === "event" ? [] : candidatesOf(message, itemFindings(signal, received_at));
}

/** Whether any of a conversation is for a judge to read, and is recent enough to make a task. */
export function isWorthJudging(talk: Message[], options: ExtractOptions, isRead = isJudged): boolean {
  return talk.some(({ signal, received_at: now }) => isRead(signal) && mayMakeTask(signal, { ...options, now }));
}

/** The work in each message of a conversation. What must make no task is returned too, with the reason in `dropped`. */
export async function extractTalk(talk: Talk<Message>, options: ExtractOptions, judge: Judge): Promise<Candidate[][]> {
  const isRead = isWorthJudging(talk, options);
  const judged = isRead ? await workIn(talk, options, judge) : [];
  const alarms = talk.flatMap(({ signal }, message) => alarmIn(signal).map((finding) => [{ message, finding }]));
  const work = withSlots([...judged, ...alarms], talk, options);
  const keys = work.map((parts) => reviewedKey(parts, talk) ?? (parts.length > 1 ? keyOf(parts, talk) : undefined));
  return findingsByMessage(work, keys, talk).map((fresh, at) => {
    const message = talk[at] as Message;
    const { signal } = message;
    const found = uniqBy([...standingIn(message), ...fresh], ({ slot }) => slot);
    if (isToDo(signal, found)) return candidatesOf(message, [captureFinding(signal, options.zone)]);
    return talkCandidates(message, found, options, !isRead && isJudged(signal) ? { too_old: true } : {});
  });
}

/** A new message joins the work that a language model has found in the earlier ones. */
function reviewedKey(parts: Slotted[], talk: Message[]): string | undefined {
  const before = parts.map(({ message, finding }) => talk[message]?.earlier?.find(({ slot }) => slot === finding.slot));
  return before.find((candidate) => candidate?.marks.reviewed && candidate.marks.finding)?.marks.finding;
}

/** What a language model found outlasts an edit of its message for as long as its quote does. */
function standingIn({ signal: { title, body }, earlier = [] }: Message): Keyed[] {
  return earlier
    .filter(({ made_by, role, state, dropped }) => made_by && role !== "remark" && state !== "dismissed" && !dropped)
    .filter(({ quote }) => body.includes(quote) || title.includes(quote))
    .map((candidate) => ({ ...candidate, key: candidate.marks.finding }));
}

/** Each piece of work as its parts, in the order of the text. */
async function workIn(talk: Talk<Message>, { mailText, zone }: ExtractOptions, judge: Judge): Promise<Part[][]> {
  const { conversation, signals, runs } = readingOf(talk, mailText);
  const verdicts = await withOutages(await judge.read(conversation), conversation, judge);
  return withForeign(verdicts, conversation)
    .sort((a, b) => a.phrase.passage - b.phrase.passage)
    .map((verdict) => partsOf(verdict, conversation, signals, { zone, judge: judge.version }))
    .map((parts) => parts.flatMap((part) => inEachCopy(part, runs)))
    .filter(({ length }) => length > 0);
}

/** A note whose title is itself the work. */
function isToDo(signal: Signal, found: Finding[]): boolean {
  const { kind, title, body, thread, closes, automated } = signal;
  if (kind !== "note" || thread !== undefined || !title.trim() || closes || automated) return false;
  return (
    !body.trim() || found.every(({ role }) => role === "report") || (found.length === 1 && isVerb(firstWord(title)))
  );
}
