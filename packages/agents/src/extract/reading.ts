import type { Conversation, Signal } from "@muster/schema";
import type { Talk } from "./conversations.ts";
import type { Part } from "./findings.ts";
import type { MailText } from "./noise.ts";
import type { Message } from "./parts.ts";
import { conversationOf } from "./passages.ts";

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

/** A conversation as a judge reads it, with each run of copies as one message. */
export interface Reading {
  conversation: Conversation;
  signals: Talk<Signal>;
  /** For each of those, the places in the talk of the messages that it stands for. */
  runs: Talk<number>[];
}

export function readingOf(talk: Message[], mailText: MailText): Reading {
  const runs = runsOfCopies(talk);
  const signals = runs.map(([first]) => talk[first]?.signal) as Talk<Signal>;
  return { conversation: conversationOf(signals, mailText), signals, runs };
}

export function inEachCopy({ message, finding }: Part, runs: number[][]): Part[] {
  return (runs[message] ?? []).map((at, copy) => ({
    message: at,
    finding: copy ? { ...finding, supports: true } : finding,
  }));
}
