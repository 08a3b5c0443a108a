import { join } from "node:path";
import type { Signal } from "@muster/schema";
import { type Batch, type Finding, readLines } from "./labels.ts";

export interface Row {
  id: string;
  text: string;
  label: 0 | 1;
  meeting?: string;
  speaker?: string;
}

const SIGNAL = { source: "public", title: "", at: "2027-01-04T08:00:00.000Z", state: "open" } as const;

function findingsIn(signal: Signal, { id, text, label }: Row, start: number): Finding[] {
  return label ? [{ problem: id, state: "open", evidence: [{ signal, start, text }] }] : [];
}

export function readRows(labelled: string, name: string): Row[] {
  return readLines(join(labelled, "action-items", name));
}

/** Each sentence of the public set of requests, as a mail. */
export function readRequests(labelled: string): Batch[] {
  return readRows(labelled, "email.jsonl").map((row) => {
    const signal: Signal = { ...SIGNAL, id: row.id, kind: "email", body: row.text };
    return { name: `requests/${row.id}`, lines: [[signal]], findings: findingsIn(signal, row, 0) };
  });
}

/** Each meeting of the public set, as a transcript. A batch is named for its team. */
export function readMeetings(labelled: string): Batch[] {
  const all = readRows(labelled, "meetings.jsonl");
  return [...Map.groupBy(all, ({ meeting = "" }) => meeting)].map(([id, rows]) => {
    const signal: Signal = { ...SIGNAL, id, kind: "meeting", body: "" };
    const findings = rows.flatMap((row) => {
      signal.body += `${row.speaker}: ${row.text}\n`;
      return findingsIn(signal, row, signal.body.length - row.text.length - 1);
    });
    return { name: `meetings/${id.slice(0, 6)}`, lines: [[signal]], findings };
  });
}
