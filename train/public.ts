import { crc32 } from "node:zlib";
import type { Level, Signal } from "@muster/schema";
import { sortBy } from "es-toolkit";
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

/** The sentences of several one-sentence batches as one message, which is of the first one's kind. */
function joined(batches: Batch[], first: Batch): Batch {
  const signal = { ...(first.lines[0]?.[0] as Signal), body: "" };
  const findings = batches.flatMap(({ name, lines, findings }) => {
    const text = lines[0]?.[0].body ?? "";
    const evidence = [{ signal, start: signal.body.length, text }];
    signal.body += text + (/[.?!]$/.test(text) && crc32(name) % 3 ? " " : "\n\n");
    return findings.map((finding) => ({ ...finding, evidence }));
  });
  return { name: first.name, lines: [[signal]], findings };
}

const MAIL_LENGTHS = [2, 3, 3, 4, 5, 6, 8, 12, 40];

/** The requests in mails of many lengths, and each outage among sentences that ask for nothing. */
export function amongOthers(requests: Batch[], outages: Batch[]): Batch[] {
  const shuffled = (batches: Batch[]): Batch[] => sortBy(batches, [({ name }) => crc32(`place of ${name}`)]);
  const left = shuffled(requests);
  const plain = left.filter(({ findings }) => findings.length === 0);
  const mails: Batch[] = [];
  while (left[0]) {
    const sentences = left.splice(0, MAIL_LENGTHS[mails.length % MAIL_LENGTHS.length]);
    mails.push(joined(sentences, sentences[0] as Batch));
  }
  const padded = outages.map((outage, at) => joined(shuffled([outage, ...plain.slice(at, at + 1 + (at % 2))]), outage));
  return [...mails, ...padded];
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
