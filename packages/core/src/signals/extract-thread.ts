// Extract takes seconds over a long text. On the worker's own thread that would stop every other job, and end its
// transactions. This file is also the program of the thread that it starts.
import { once } from "node:events";
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { Talk } from "@muster/agents/extract/conversations";
import { extractTalk } from "@muster/agents/extract/extract";
import type { ExtractOptions, Message } from "@muster/agents/extract/parts";
import { builtInJudge } from "@muster/judge/built-in";
import type { Candidate } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { chunk, limitAsync, sumBy } from "es-toolkit";
import { CANDIDATES_IN_A_PART } from "./extract.ts";

/** Talk of this many characters is read on a thread of its own. */
const LONG_TALK = 300_000;

type Arguments = [talk: Talk<Message>, options: Omit<ExtractOptions, "mailText">];
/** A message's candidates in parts, each to be unpacked when it is needed. */
export type Parts = (() => Candidate[])[];

async function partsOf(...[talk, options]: Arguments): Promise<Candidate[][][]> {
  const found = await extractTalk(talk, { ...options, mailText }, builtInJudge);
  return found.map((candidates) => chunk(candidates, CANDIDATES_IN_A_PART));
}

/** One text at a time, since each takes much memory. */
const inThread = limitAsync(async (...extracting: Arguments): Promise<Parts[]> => {
  const thread = new Worker(new URL(import.meta.url), { workerData: { extracting } });
  const [found] = await once(thread, "message").finally(() => thread.terminate());
  return (found as string[][]).map((parts) => parts.map((part) => () => JSON.parse(part)));
}, 1);

/** What is found in each message of a conversation. */
export async function judgeTalk(...[talk, options]: Arguments): Promise<Parts[]> {
  if (sumBy(talk, ({ signal }) => signal.body.length) >= LONG_TALK) return inThread(talk, options);
  return (await partsOf(talk, options)).map((parts) => parts.map((part) => () => part));
}

if (workerData?.extracting) {
  const found = await partsOf(...(workerData.extracting as Arguments));
  parentPort?.postMessage(found.map((parts) => parts.map((part) => JSON.stringify(part))));
}
