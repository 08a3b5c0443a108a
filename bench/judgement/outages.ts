// Measures what Extract makes of held-out outages and look-alikes: node bench/judgement/outages.ts DATA_FOLDER

import { extract } from "@muster/agents/extract/extract";
import type { Finding } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { groupBy, mapValues } from "es-toolkit";
import { readWordings, type Wording } from "./outages-data.ts";
import { SENT } from "./requests-data.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/ and duplicates/.");

function tasksOf({ kind, text }: Wording): Finding[] {
  const [title, body] = kind === "issue" ? [text, ""] : ["", text];
  return extract(
    { source: kind, id: "1", kind, title, body, at: SENT, state: "open" },
    { zone: "UTC", now: SENT, mailText },
  ).filter(({ role, dropped }) => role !== "remark" && !dropped);
}

function measure(wordings: Wording[]): Record<string, number> {
  const results = wordings.map(tasksOf);
  const count = (is: (task: Finding) => boolean): number => results.filter((tasks) => tasks.some(is)).length;
  return {
    rows: wordings.length,
    critical: count(({ urgency }) => urgency === "critical"),
    "high or critical": count(({ urgency }) => urgency === "critical" || urgency === "high"),
    "any task": count(() => true),
  };
}

const heldOut = readWordings(folder).filter(({ isHeldOut }) => isHeldOut);
console.table(
  mapValues(
    groupBy(heldOut, ({ label }) => label),
    measure,
  ),
);
