// A new message has its conversation judged again.
import { mayMakeTask, TOO_OLD_AFTER } from "@muster/agents/extract/age";
import { channelOf, conversationsIn, type Talk } from "@muster/agents/extract/conversations";
import type { ExtractOptions } from "@muster/agents/extract/parts";
import { reviewerOf } from "@muster/agents/verdicts/review";
import { after, type Candidate } from "@muster/schema";
import type { Stretch } from "@muster/store/queries/signals";
import { isEqual, omit } from "es-toolkit";
import type { SystemContext } from "../runtime/context.ts";
import { mapInTurns } from "../turns.ts";
import { type StoredMessage, toMessage } from "./extract.ts";

/** So many messages before and after the new ones are read with them. */
const NEIGHBOURS_READ = 100;
/** Only the nearer ones can get other findings, since the outermost are read without their own neighbours. */
const NEIGHBOURS_REVISED = 70;

export interface Member extends StoredMessage {
  isNew: boolean;
  /** Its rows in the store. */
  stored: { task_id: number | null; data: Candidate }[];
}

type Placed = Pick<StoredMessage, "signal" | "owner" | "number">;

function stretchOf(talk: Placed[], name: string): Stretch {
  const [{ signal, owner }] = talk as Talk<Placed>;
  const last = talk.at(-1)?.signal.at ?? signal.at;
  return { place: `${signal.source} ${name}`, owner, first: signal.at, last, length: talk.length };
}

/** Up to `most` messages before and after these in their threads and channels, less those that are `known`. */
export async function neighboursOf(
  { store }: Pick<SystemContext, "store">,
  messages: Placed[],
  most: number,
  known: number[] = [],
): Promise<StoredMessage[]> {
  const threadOf = ({ signal }: Placed): string => signal.thread ?? signal.id;
  const inOrder = conversationsIn(messages);
  const threads = inOrder.flatMap((talk) =>
    [...Map.groupBy(talk, threadOf)].map(([name, own]) => stretchOf(own, name)),
  );
  const channels = inOrder
    .filter((talk) =>
      talk.every((message) => message.signal.kind === "message" && threadOf(message) === message.signal.id),
    )
    .map((talk) => stretchOf(talk, channelOf(talk[0].signal)));
  return messages.length ? (await store.signals.neighbours(threads, channels, most, known)).map(toMessage) : [];
}

const RECENT_MESSAGES = 20_000;

/** What a full run has judged again. */
export async function loadRecentTalk({ store, now }: SystemContext): Promise<StoredMessage[]> {
  return (await store.signals.recentTalk(after(now, -TOO_OLD_AFTER), RECENT_MESSAGES)).map(toMessage);
}

/** The conversations of some new messages, with what the store has of them. `read_at` is the store's time. */
export async function loadConversations(
  { store }: SystemContext,
  fresh: StoredMessage[],
  options: ExtractOptions,
): Promise<{ conversations: Talk<Member>[]; read_at: number }> {
  const isCurrent = ({ signal, received_at }: StoredMessage): boolean =>
    signal.kind !== "meeting" && mayMakeTask(signal, { ...options, now: received_at });
  const isLive = await mapInTurns(fresh, isCurrent);
  const live = fresh.filter((_, at) => isLive[at]);
  const known = new Set(fresh.map(({ number }) => number));
  const read_at = (await store.signals.clock()) as number;
  const neighbours = await neighboursOf({ store }, live, NEIGHBOURS_READ, [...known]);
  const talks = conversationsIn([...fresh, ...neighbours]).filter((talk) =>
    talk.some(({ number }) => known.has(number)),
  );
  const rows = await store.candidates.ofSignals(talks.flat().map(({ number }) => number));
  const rowsOf = Map.groupBy(rows, ({ signal_id }) => signal_id);
  const asMember = (message: StoredMessage): Member => {
    const stored = rowsOf.get(message.number) ?? [];
    return { ...message, isNew: known.has(message.number), stored, earlier: stored.map(({ data }) => data) };
  };
  return { conversations: talks.map((talk) => talk.map(asMember) as Talk<Member>), read_at };
}

/**
 * Whether Fuse must get what was found in a message: its run `brought` it, or it is near a new one and now reads
 * otherwise. What a language model has read, only a model reads otherwise.
 */
export function isNews(talk: Member[], at: number, brought: boolean, found: () => Candidate[]): boolean {
  const { stored, earlier = [] } = talk[at] as Member;
  if (brought) return true;
  if (reviewerOf(earlier)) return false;
  if (!talk.slice(Math.max(0, at - NEIGHBOURS_REVISED), at + NEIGHBOURS_REVISED).some((it) => it.isNew)) return false;
  const bySlot = new Map(stored.map((row) => [row.data.slot, row]));
  const isSame = (candidate: Candidate): boolean => {
    const before = bySlot.get(candidate.slot)?.data;
    bySlot.delete(candidate.slot);
    const isPromoted = candidate.starts_in === "todo" && before?.starts_in !== "todo";
    return before !== undefined && !isPromoted && isEqual(substanceOf(candidate), substanceOf(before));
  };
  const isUnchanged = found().every(isSame);
  return (
    !isUnchanged || [...bySlot.values()].some(({ task_id, data }) => task_id !== null && data.state !== "dismissed")
  );
}

/** As it is stored, less what Fuse adds and what differs a little with each reading. */
function substanceOf(candidate: Candidate): unknown {
  const marks = candidate.marks.finding;
  return JSON.parse(JSON.stringify({ ...omit(candidate, ["joined", "dropped", "confidence", "starts_in"]), marks }));
}
