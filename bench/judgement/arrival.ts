// Compares the tasks of signals that arrive one by one with those of one import: node bench/judgement/arrival.ts FILE...

import type { Signal } from "@muster/schema";
import { round, sortBy, sumBy } from "es-toolkit";
import { readLines } from "../../train/labels.ts";
import { startRig } from "../speed/rig.ts";

const files = process.argv.slice(2);
if (files.length === 0) throw new Error("Name files of signals in Muster's own format, one signal to a line.");

await using rig = await startRig([]);

/** For each open task from talk, the passages that tell of it. */
async function tasksOf(runs: object[][]): Promise<Set<string>[]> {
  await using muster = await rig.deploy();
  for (const signals of runs) await muster.triage(signals);
  const tasks = await muster.sql<{ passages: string[] }[]>`
    select array_agg(concat(data ->> 'source_id', ' ', data ->> 'quote')) as passages
    from tasks join candidates on task_id = id
    where closed_at is null and tasks.hidden and data ->> 'role' <> 'remark' and data ->> 'state' <> 'dismissed'
    group by id`;
  return tasks.map(({ passages }) => new Set(passages));
}

const total = { "of one import": 0, "one by one": 0, "in both": 0 };
for (const file of files) {
  const written = sortBy(readLines<Signal>(file), [({ at }) => Date.parse(at)]);
  const shift = Date.now() - Date.parse(written.at(-1)?.at ?? "");
  const signals = written.map((signal) => ({ ...signal, at: new Date(Date.parse(signal.at) + shift) }));
  const [imported, arrived] = [await tasksOf([signals]), await tasksOf(signals.map((signal) => [signal]))];
  const unpaired = new Set(arrived);
  total["of one import"] += imported.length;
  total["one by one"] += arrived.length;
  total["in both"] += sumBy(imported, (task) => {
    const twin = [...unpaired].find((other) => !other.isDisjointFrom(task));
    return Number(twin !== undefined && unpaired.delete(twin));
  });
}
console.table({
  ...total,
  agreement: round((2 * total["in both"]) / (total["of one import"] + total["one by one"]), 2),
});
