// From the parts of a judge's findings to their messages' candidates.
import type { Candidate, Finding, Instant, Signal } from "@muster/schema";
import { TOO_OLD, toCandidates } from "../fuse/candidates.ts";
import { type ExtractContext, isStillWanted, isTooOld } from "./age.ts";
import type { Part } from "./findings.ts";
import { remarkOn } from "./remarks.ts";
import { slotsFor } from "./slots.ts";

/** A signal, and what the store knows of it. */
export interface Message extends Pick<Candidate, "owner" | "started"> {
  number: number;
  signal: Signal;
  received_at: Instant;
  /** What was found in it before. */
  earlier?: Candidate[];
  /** Those of them that stay as they are, and so keep their slots. */
  spared?: Candidate[];
}

export type ExtractOptions = Omit<ExtractContext, "now">;

export function candidatesOf({ signal, number, owner, started }: Message, findings: Finding[]): Candidate[] {
  return toCandidates(signal, findings, { signal: number, owner, started });
}

/** A part with its slot. */
export interface Slotted {
  message: number;
  finding: Finding;
}

/** A finding with what it shares with the other parts of its work. */
export type Keyed = Finding & { key?: string };

export function withSlots(found: Part[][], talk: Message[], options: ExtractOptions): Slotted[][] {
  const work = found.map((parts) => droppedIfOld(parts, talk, options));
  const slotOf = new Map<Part, string>();
  for (const [message, parts] of Map.groupBy(work.flat(), ({ message }) => message)) {
    const { earlier = [], spared = [], signal } = talk[message] as Message;
    const findings = parts.map(({ finding }) => finding);
    const slots = slotsFor(findings, earlier, signal.kind === "email" || signal.kind === "message", spared);
    for (const [at, part] of parts.entries()) slotOf.set(part, slots[at] as string);
  }
  return work.map((parts) =>
    parts.map((part) => ({ ...part, finding: { ...part.finding, slot: slotOf.get(part) as string } })),
  );
}

export function keyOf([lead]: Slotted[], talk: Message[]): string {
  return `finding:${talk[lead?.message ?? 0]?.number} ${lead?.finding.slot}`;
}

function droppedIfOld(parts: Part[], talk: Message[], options: ExtractOptions): Part[] {
  const contextOf = (message: number): ExtractContext => ({ ...options, now: (talk[message] as Message).received_at });
  const isCurrent = ({ message, finding: { state, due } }: Part): boolean =>
    !isTooOld((talk[message] as Message).signal, contextOf(message)) ||
    (state === "open" && isStillWanted(due, contextOf(message)));
  if (parts.some(isCurrent)) return parts;
  const dropped = { dropped: TOO_OLD, too_old: true };
  return parts.map(({ message, finding }) => ({ message, finding: { ...finding, ...dropped } }));
}

export function findingsByMessage(work: Slotted[][], keys: (string | undefined)[], talk: Message[]): Keyed[][] {
  const found = talk.map((): Keyed[] => []);
  for (const [at, parts] of work.entries())
    for (const { message, finding } of parts) found[message]?.push({ ...finding, key: keys[at] });
  return found;
}

/** A message whose findings make no task may still belong to one, so it gets a remark. */
export function talkCandidates(
  message: Message,
  found: Keyed[],
  { mailText }: ExtractOptions,
  ofRemark: Partial<Finding>,
): Candidate[] {
  const findings = found.map(({ key: _, ...finding }) => finding);
  if (findings.every(({ dropped }) => dropped)) findings.push({ ...remarkOn(message.signal, mailText), ...ofRemark });
  const candidates = candidatesOf(message, findings);
  for (const [at, { marks }] of candidates.entries()) marks.finding = found[at]?.key;
  return candidates;
}
