// Measures how well `score` tells Blocker and Critical from the rest: node bench/judgement/priority.ts DATA_FOLDER

import { triage } from "@muster/agents/triage";
import { builtInJudge } from "@muster/judge/built-in";
import { defaultSettings, type IncomingSignal, toInstant } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { meanBy, partition, round } from "es-toolkit";
import { type Report, readReports } from "./duplicates-data.ts";

const TUNING_SHARE = 0.8;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds duplicates/hadoop.jsonl.");

/** The text alone: the signal does not carry the report's priority. */
function signalOf({ id, title, body, created }: Report): IncomingSignal {
  return { source: "tracker", id, kind: "issue", title, body, at: toInstant(Date.parse(created)), state: "open" };
}

/** The chance that a grave report outscores another one, with a tie counting half. */
async function measure(reports: Report[]): Promise<Record<string, number>> {
  const signals = reports.map((report) => ({ signal: signalOf(report) }));
  const now = signals.at(-1)?.signal.at ?? toInstant(0);
  const { tasks } = await triage(
    { signals, members: [] },
    { now, settings: defaultSettings("UTC"), owner: "owner", mailText, judge: builtInJudge },
  );
  const scores = new Map(tasks.flatMap(({ signals, score }) => signals.map(({ id }) => [id, score])));
  const scoreOf = ({ id }: Report): number => scores.get(id) ?? Number.NaN;
  const [grave, rest] = partition(reports, ({ priority }) => priority === "Blocker" || priority === "Critical");
  const auc = meanBy(grave, (one) => meanBy(rest, (other) => (Math.sign(scoreOf(one) - scoreOf(other)) + 1) / 2));
  return { reports: reports.length, grave: grave.length, AUC: round(auc, 3) };
}

const reports = readReports(folder, "hadoop");
const cut = Math.floor(reports.length * TUNING_SHARE);
console.table({
  "earliest 80%, tuned on": await measure(reports.slice(0, cut)),
  "latest 20%, held out": await measure(reports.slice(cut)),
});
