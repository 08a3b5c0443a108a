import type { Candidate, Finding, Instant, Judge, Mention, Signal } from "@muster/schema";
import { TOO_OLD, toCandidates } from "../fuse/candidates.ts";
import { firstWord, isVerb } from "../language/verbs.ts";
import { type ExtractContext, isStillWanted, isTooOld, mayMakeTask } from "./age.ts";
import type { Talk } from "./conversations.ts";
import { captureFinding, itemFindings } from "./explicit.ts";
import { type Part, partsOf } from "./findings.ts";
import { withForeign } from "./foreign.ts";
import { withOutages } from "./outages.ts";
import { conversationOf } from "./passages.ts";
import { alarmIn, isJudged, remarkOn } from "./remarks.ts";
import { withMentions } from "./review.ts";
import { slotsFor } from "./slots.ts";

/** A signal, and what the store knows of it. */
export interface Message extends Pick<Candidate, "owner" | "started"> {
  number: number;
  signal: Signal;
  received_at: Instant;
  /** What was found in it before. */
  earlier?: Finding[];
  mentions?: Mention[] | null;
}

/** While the judge reads one, the next are made ready. */
export const CONVERSATIONS_AT_ONCE = 4;

export type ExtractOptions = Omit<ExtractContext, "now">;

function candidatesOf({ signal, number, owner, started }: Message, findings: Finding[]): Candidate[] {
  return toCandidates(signal, findings, { signal: number, owner, started });
}

/** The work in a signal that is no talk, and so needs no judge. */
export function extractItem(message: Message, zone: string): Candidate[] {
  const { signal, received_at } = message;
  if (signal.capture) return candidatesOf(message, [captureFinding(signal, zone)]);
  return signal.kind === "event" ? [] : candidatesOf(message, itemFindings(signal, received_at));
}

/** The work in each message of a conversation. What must make no task is returned too, with the reason in `dropped`. */
export async function extractTalk(talk: Talk<Message>, options: ExtractOptions, judge: Judge): Promise<Candidate[][]> {
  const contexts = talk.map(({ received_at }): ExtractContext => ({ ...options, now: received_at }));
  const contextOf = (message: number): ExtractContext => contexts[message] as ExtractContext;
  const isRead = talk.some(({ signal }, at) => isJudged(signal) && mayMakeTask(signal, contextOf(at)));
  const judged = isRead ? await workIn(talk, options, judge) : [];
  const alarms = talk.flatMap(({ signal }, message) => alarmIn(signal).map((finding) => [{ message, finding }]));
  const work = [...judged, ...alarms].map((parts) => droppedIfOld(parts, talk, contextOf));
  const partsIn = Map.groupBy(work.flat(), ({ message }) => message);
  const slotOf = new Map<Part, string>();
  for (const [message, parts] of partsIn) {
    const { earlier = [], signal } = talk[message] as Message;
    const findings = parts.map(({ finding }) => finding);
    const slots = slotsFor(findings, earlier, signal.kind === "email" || signal.kind === "message");
    for (const [at, part] of parts.entries()) slotOf.set(part, slots[at] as string);
  }
  const keys = new Map<string, string>();
  for (const parts of work.filter(({ length }) => length > 1)) {
    const names = parts.map((part) => `${talk[part.message]?.number} ${slotOf.get(part)}`);
    for (const name of names) keys.set(name, `finding:${names[0]}`);
  }

  return talk.map((message, at) => {
    const { signal, mentions } = message;
    const found = (partsIn.get(at) ?? []).map((part) => ({ ...part.finding, slot: slotOf.get(part) as string }));
    if (isToDo(signal, found)) return candidatesOf(message, [captureFinding(signal, options.zone)]);
    const unread = !isRead && isJudged(signal) && { too_old: true };
    // A message whose findings make no task may still belong to one.
    const findings = found.some(({ dropped }) => !dropped)
      ? found
      : [...found, { ...remarkOn(signal, options.mailText), ...unread }];
    const candidates = candidatesOf(message, withMentions(findings, mentions ?? [], signal, contextOf(at)));
    for (const { marks, slot } of candidates) marks.finding = keys.get(`${message.number} ${slot}`);
    return candidates;
  });
}

/** Each piece of work as its parts, in the order of the text. */
async function workIn(talk: Talk<Message>, { mailText, zone }: ExtractOptions, judge: Judge): Promise<Part[][]> {
  const runs = runsOfCopies(talk);
  const signals = runs.map(([first]) => talk[first]?.signal) as Talk<Signal>;
  const conversation = conversationOf(signals, mailText);
  const inEachCopy = ({ message, finding }: Part): Part[] =>
    (runs[message] ?? []).map((at, copy) => ({
      message: at,
      finding: copy ? { ...finding, supports: true } : finding,
    }));
  const verdicts = await withOutages(await judge.read(conversation), conversation, judge);
  return withForeign(verdicts, conversation)
    .sort((a, b) => a.phrase.passage - b.phrase.passage)
    .map((verdict) => partsOf(verdict, conversation, signals, { zone, judge: judge.version }).flatMap(inEachCopy))
    .filter(({ length }) => length > 0);
}

/** The places of the messages, with those together that repeat the one before. The judge reads each run once. */
function runsOfCopies(talk: Message[]): Talk<number>[] {
  const runs: Talk<number>[] = [];
  talk.forEach(({ signal: { title, body } }, at) => {
    const before = talk[at - 1]?.signal;
    if (before?.body === body && before.title === title) runs.at(-1)?.push(at);
    else runs.push([at]);
  });
  return runs;
}

function droppedIfOld(parts: Part[], talk: Message[], contextOf: (message: number) => ExtractContext): Part[] {
  const isCurrent = ({ message, finding: { state, due } }: Part): boolean =>
    !isTooOld((talk[message] as Message).signal, contextOf(message)) ||
    (state === "open" && isStillWanted(due, contextOf(message)));
  if (parts.some(isCurrent)) return parts;
  const dropped = { dropped: TOO_OLD, too_old: true };
  return parts.map(({ message, finding }) => ({ message, finding: { ...finding, ...dropped } }));
}

/** A note whose title is itself the work. */
function isToDo(signal: Signal, found: Finding[]): boolean {
  const { kind, title, body, thread, closes, automated } = signal;
  if (kind !== "note" || thread !== undefined || !title.trim() || closes || automated) return false;
  return (
    !body.trim() || found.every(({ role }) => role === "report") || (found.length === 1 && isVerb(firstWord(title)))
  );
}
