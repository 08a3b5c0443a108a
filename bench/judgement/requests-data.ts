import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Models } from "@muster/agents/extract/learned/models";
import { mailFeatures, speechFeatures } from "@muster/agents/extract/learned/models";
import type { Features } from "@muster/agents/language/linear";
import { plain, utterancesOf } from "@muster/agents/language/sentences";
import type { Signal } from "@muster/schema";
import { groupBy, uniq } from "es-toolkit";

export const SENT = "2024-05-06T09:00:00.000Z";

interface Row {
  id: string;
  text: string;
  label: 0 | 1;
  meeting?: string;
  speaker?: string;
}

export interface Example {
  features: Features;
  label: 0 | 1;
}

/** One signal, with the labelled rows that it is made of and what a model can learn from them. */
export interface Case {
  signal: Signal;
  rows: Row[];
  examples: Example[];
  /** Cases of one group are never split between training and scoring. */
  group: number;
}

export interface DataSet {
  model: keyof Models;
  credit: string;
  cases: Case[];
}

export function readDataSets(folder: string): DataSet[] {
  return [
    {
      model: "mail",
      credit:
        "Learned from EmailIntentDataSet, labelled by and copyright 2014 Parakweet Labs, Inc., Apache-2.0: https://github.com/ParakweetLabs/EmailIntentDataSet",
      cases: readRows(folder, "email.jsonl").map(mailCase),
    },
    {
      model: "speech",
      credit:
        "Learned from the AMI Meeting Corpus, labelled by the AMI Consortium's annotators, CC BY 4.0: https://groups.inf.ed.ac.uk/ami/corpus/",
      cases: meetingCases(readRows(folder, "meetings.jsonl")),
    },
  ];
}

export function readRows(folder: string, name: string): Row[] {
  const lines = readFileSync(join(folder, "action-items", name), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

function signalOf(kind: Signal["kind"], id: string, body: string): Signal {
  return { source: kind, id, kind, title: "", body, at: SENT, state: "open" };
}

function mailCase(row: Row, index: number): Case {
  const examples = [{ features: mailFeatures(plain(row.text)), label: row.label }];
  return { signal: signalOf("email", row.id, row.text), rows: [row], examples, group: index };
}

function meetingCases(all: Row[]): Case[] {
  const teamOf = (meeting = ""): string => meeting.slice(0, 6);
  const teams = uniq(all.map(({ meeting }) => teamOf(meeting)));
  return Object.entries(groupBy(all, ({ meeting = "" }) => meeting)).map(([meeting, rows]) => {
    const lines = rows.map(({ speaker, text }) => `${speaker}: ${text}`);
    const spoken = lines.map((line) => utterancesOf(line) ?? []);
    const labels = rows.flatMap(({ label }, index) => spoken[index]?.map(() => label) ?? []);
    const examples = speechFeatures(spoken.flat(), (features) => features).flatMap((features, index) =>
      features ? [{ features, label: labels[index] ?? 0 }] : [],
    );
    return {
      signal: signalOf("meeting", meeting, lines.join("\n")),
      rows,
      examples,
      group: teams.indexOf(teamOf(meeting)),
    };
  });
}
