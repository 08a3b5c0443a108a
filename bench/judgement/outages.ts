// Measures what Extract makes of held-out outages and look-alikes: node bench/judgement/outages.ts DATA_FOLDER

import type { Finding } from "@muster/schema";
import { groupBy } from "es-toolkit";
import { readWordings, type Wording } from "./outages-data.ts";
import { workIn } from "./talk.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/ and duplicates/.");

function tasksOf({ kind, text }: Wording): Promise<Finding[]> {
  const [title, body] = kind === "issue" ? [text, ""] : ["", text];
  return workIn({ source: kind, id: "1", kind, title, body, at: "2024-05-06T09:00:00.000Z", state: "open" });
}

async function measure(wordings: Wording[]): Promise<Record<string, number>> {
  const results = await Promise.all(wordings.map(tasksOf));
  const count = (is: (task: Finding) => boolean): number => results.filter((tasks) => tasks.some(is)).length;
  return {
    rows: wordings.length,
    critical: count(({ urgency }) => urgency === "critical"),
    "high or critical": count(({ urgency }) => urgency === "critical" || urgency === "high"),
    "any task": count(() => true),
  };
}

const heldOut = readWordings(folder).filter(({ isHeldOut }) => isHeldOut);
const figures: Record<string, Record<string, number>> = {};
for (const [label, wordings] of Object.entries(groupBy(heldOut, (wording) => wording.label)))
  figures[label] = await measure(wordings);
console.table(figures);
