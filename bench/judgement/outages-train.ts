// Learns the outage weights that Extract ships: node bench/judgement/outages-train.ts DATA_FOLDER

import { plain } from "@muster/agents/language/sentences";
import { outageFeatures, read } from "@muster/agents/outage/model";
import { readWordings } from "./outages-data.ts";
import { type Example, ship, train } from "./outages-fit.ts";

const CREDIT = "Learned from model-labelled sentences, and from the mail, meetings and bug reports credited in NOTICE.";
/** The share of outages that the cut-off may miss. Below it, false alarms grow much faster than finds. */
const MISSED = 0.15;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/ and duplicates/.");

function cutOffOf(scored: { score: number; label: number }[]): number {
  const outages = scored.filter(({ label }) => label).toSorted((a, b) => a.score - b.score);
  return outages[Math.floor(outages.length * MISSED)]?.score ?? 0;
}

const examples = readWordings(folder)
  .filter(({ isHeldOut }) => !isHeldOut)
  .map(
    ({ text, label }): Example => ({ features: outageFeatures(read(plain(text))), label: label === "outage" ? 1 : 0 }),
  );
ship("outage/outage", CREDIT, train(examples, cutOffOf));
