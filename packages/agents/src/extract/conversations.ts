import { HOUR, type Signal } from "@muster/schema";
import { compareText } from "../order.ts";

/** A silence this long ends a stretch of a channel. */
export const LONGEST_SILENCE = 2 * HOUR;

export type Talk<Message> = [Message, ...Message[]];

/** Chat, mail, notes and transcripts, as against what is a task already. */
export function isTalk({ kind, capture }: Pick<Signal, "kind" | "capture">): boolean {
  return !capture && (kind === "message" || kind === "email" || kind === "meeting" || kind === "note");
}

/** Slack's ids begin with their channel's. Any other source is one channel. */
export function channelOf({ source, id }: Pick<Signal, "source" | "id">): string {
  return source === "slack" ? id.slice(0, id.lastIndexOf("/") + 1) : "";
}

/** Sorts talk into threads, stretches of a channel and documents, each oldest first. No conversation mixes owners. */
export function conversationsIn<Message extends { signal: Signal; owner: string | null }>(
  messages: Message[],
): Talk<Message>[] {
  const keyOf = ({ signal, owner }: Message, name: string): string => JSON.stringify([owner, signal.source, name]);
  const threadOf = (message: Message): string => keyOf(message, message.signal.thread ?? message.signal.id);
  const replies = messages.filter(({ signal: { id, thread = id } }) => thread !== id);
  const answered = new Set(replies.map(threadOf));
  const inOrder = messages.toSorted(
    ({ signal: a }, { signal: b }) => compareText(a.at, b.at) || compareText(a.id, b.id),
  );
  const conversations: Talk<Message>[] = [];
  const latest = new Map<string, Talk<Message>>();
  for (const message of inOrder) {
    const { signal } = message;
    const isLoose = signal.kind === "message" && !answered.has(threadOf(message));
    const key = isLoose ? `channel ${keyOf(message, channelOf(signal))}` : threadOf(message);
    const talk = signal.kind === "meeting" ? undefined : latest.get(key);
    const silence = Date.parse(signal.at) - Date.parse(talk?.at(-1)?.signal.at ?? signal.at);
    if (talk && !(isLoose && silence > LONGEST_SILENCE)) talk.push(message);
    else latest.set(key, conversations[conversations.push([message]) - 1] as Talk<Message>);
  }
  return conversations;
}
