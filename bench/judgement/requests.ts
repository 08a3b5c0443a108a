// Cross-validates Extract on labelled mail and meetings: node bench/judgement/requests.ts DATA_FOLDER

import { extract } from "@muster/agents/extract/extract";
import { type Models, SHIPPED } from "@muster/agents/extract/learned/models";
import { mailText } from "@muster/sources/mail/new-text";
import { range, round } from "es-toolkit";
import { type Case, readDataSets, SENT } from "./requests-data.ts";
import { FOLDS, split, train } from "./requests-fit.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds action-items/email.jsonl and meetings.jsonl.");

/** A row is found when a finding that would make a task quotes it. */
function judge({ signal, rows }: Case, models: Models): { label: number; found: boolean }[] {
  const quotes = extract(signal, { zone: "UTC", now: SENT, mailText }, models)
    .filter(({ role, dropped }) => role !== "remark" && !dropped)
    .map(({ quote }) => quote);
  const found = new Set(
    quotes.map((quote) => rows.find(({ text }) => text === quote) ?? rows.find(({ text }) => text.includes(quote))),
  );
  return rows.map((row) => ({ label: row.label, found: found.has(row) }));
}

const figures = readDataSets(folder).map(({ model, cases }) => {
  const judged = range(FOLDS).flatMap((fold) => {
    const { held, rest } = split(cases, fold, (group) => group);
    const models = { ...SHIPPED, [model]: train(model, rest) };
    return held.flatMap((each) => judge(each, models));
  });
  const found = judged.filter((row) => row.found);
  const hits = found.filter(({ label }) => label).length;
  const positives = judged.filter(({ label }) => label).length;
  return {
    set: model,
    precision: round(hits / found.length, 3),
    recall: round(hits / positives, 3),
    f1: round((2 * hits) / (found.length + positives), 3),
  };
});
console.table(figures);
