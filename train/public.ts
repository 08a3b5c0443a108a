import type { Level, Signal } from "@muster/schema";
import { type Row, readRows } from "../bench/judgement/action-items.ts";
import { readWordings } from "../bench/judgement/outages-data.ts";
import type { Batch, Finding } from "./labels.ts";

const SIGNAL = { source: "public", title: "", at: "2027-01-04T08:00:00.000Z", state: "open" } as const;

function findingsIn(signal: Signal, { id, text, label }: Row, start: number): Finding[] {
  return label ? [{ problem: id, state: "open", evidence: [{ signal, start, text }] }] : [];
}

/** Each sentence of the public set of requests, as a mail. */
export function readRequests(labelled: string): Batch[] {
  return readRows(labelled, "email.jsonl").map((row) => {
    const signal: Signal = { ...SIGNAL, id: row.id, kind: "email", body: row.text };
    return { name: `requests/${row.id}`, lines: [[signal]], findings: findingsIn(signal, row, 0) };
  });
}

const LEVELS: Record<string, Level> = { outage: "live", fault: "normal" };

/** The sentences from which the outage model for tracker items is learned, each as a message. */
export function readOutages(labelled: string): Batch[] {
  const wordings = readWordings(labelled).filter(({ label, isHeldOut }) => !isHeldOut && !label.startsWith("real"));
  return wordings.map(({ label, kind, text }, at) => {
    const signal: Signal = { ...SIGNAL, id: `${at}`, kind: kind === "email" ? kind : "message", body: text };
    const found = {
      problem: `${at}`,
      state: "open" as const,
      level: LEVELS[label],
      evidence: [{ signal, start: 0, text }],
    };
    return { name: `outages/${at}`, lines: [[signal]], findings: found.level ? [found] : [] };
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
