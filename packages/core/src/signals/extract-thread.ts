// Extract takes seconds over a long text. On the worker's own thread that would stop every other job, and end its
// transactions. This file is also the program of the thread that it starts.
import { once } from "node:events";
import { parentPort, Worker, workerData } from "node:worker_threads";
import type { Candidate } from "@muster/schema";
import { chunk, limitAsync } from "es-toolkit";
import { CANDIDATES_IN_A_PART, candidatesOf } from "./extract.ts";

type Arguments = Parameters<typeof candidatesOf>;

/** `candidatesOf` in parts, each to be unpacked when it is needed. One text at a time, since each takes much memory. */
export const candidatesInThread = limitAsync(async (...extracting: Arguments): Promise<(() => Candidate[])[]> => {
  const [parts] = await once(new Worker(new URL(import.meta.url), { workerData: { extracting } }), "message");
  return (parts as string[]).map((part) => () => JSON.parse(part));
}, 1);

if (workerData?.extracting) {
  const parts = chunk(candidatesOf(...(workerData.extracting as Arguments)), CANDIDATES_IN_A_PART);
  parentPort?.postMessage(parts.map((part) => JSON.stringify(part)));
}
