// Measures Extract on the held-out rows of labelled mail and meetings: node bench/judgement/requests.ts DATA_FOLDER

import type { Signal } from "@muster/schema";
import { round } from "es-toolkit";
import type { Batch } from "../../train/labels.ts";
import { readMeetings, readRequests } from "../../train/public.ts";
import { isHeldOut } from "../../train/split.ts";
import { workIn } from "./talk.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/email.jsonl and meetings.jsonl.");

/** A row, which is a mail or a meeting's line, is found when a task would quote it. */
async function measure(batches: Batch[]): Promise<Record<string, number>> {
  const total = { positive: 0, found: 0, right: 0 };
  for (const { lines, findings } of batches.filter(({ name }) => isHeldOut(name, 5))) {
    const signal = lines[0]?.[0] as Signal;
    const rows = signal.kind === "email" ? [signal.body] : signal.body.split("\n");
    const rowOf = (quote: string): number =>
      Math.max(
        rows.findIndex((row) => row.endsWith(`: ${quote}`)),
        0,
      ) || rows.findIndex((row) => row.includes(quote));
    const quotes = (await workIn(signal)).map(({ quote }) => quote);
    const found = new Set(quotes.map(rowOf));
    const positive = new Set(findings.map(({ evidence }) => rowOf(evidence[0]?.text ?? "")));
    total.positive += positive.size;
    total.found += found.size;
    total.right += found.intersection(positive).size;
  }
  const { positive, found, right } = total;
  const figures = { precision: right / found, recall: right / positive, f1: (2 * right) / (found + positive) };
  return { positive, ...Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, round(value, 3)])) };
}

console.table({ mail: await measure(readRequests(folder)), meetings: await measure(readMeetings(folder)) });
