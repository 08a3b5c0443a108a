// Learns the weights that Extract ships: node bench/judgement/requests-train.ts DATA_FOLDER
import { writeFileSync } from "node:fs";
import { readDataSets } from "./requests-data.ts";
import { train } from "./requests-fit.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/email.jsonl and meetings.jsonl.");

for (const { model, credit, cases } of readDataSets(folder)) {
  const { bias, weights } = train(model, cases);
  const file = new URL(`../../packages/agents/src/extract/learned/${model}.weights.json`, import.meta.url);
  writeFileSync(file, `${JSON.stringify({ credit, bias, weights: Object.fromEntries(weights) })}\n`);
  console.log(`${model}: ${weights.size} weights`);
}
