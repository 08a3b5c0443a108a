// Learns the weights that Extract ships: node bench/judgement/requests-train.ts DATA_FOLDER
import { readDataSets } from "./requests-data.ts";
import { ship, train } from "./requests-fit.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/email.jsonl and meetings.jsonl.");

for (const { model, credit, cases } of readDataSets(folder)) {
  ship(`extract/learned/${model}`, credit, train(model, cases));
}
