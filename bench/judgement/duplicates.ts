// Measures how often `similar` holds a duplicate's original: node bench/judgement/duplicates.ts DATA_FOLDER

import { SimilarIndex } from "@muster/agents/similar/similar-index";
import { defaultParameters, type Parameters } from "@muster/agents/similar/vectors";
import { chunk, maxBy, meanBy, round } from "es-toolkit";
import { type Report, readReports } from "./duplicates-data.ts";

const RUN_SIZE = 1000;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds duplicates/hadoop.jsonl and seamonkey.jsonl.");

/** For each duplicate, the place from 1 at which its group first appears in its list, or Infinity. */
function places(reports: Report[], parameters: Parameters): number[] {
  const index = new SimilarIndex(parameters);
  const groupOf = (id: number): string | undefined => reports[id]?.duplicate_of ?? reports[id]?.id;
  return chunk([...reports.entries()], RUN_SIZE).flatMap((run) => {
    for (const [id, { title, body, created }] of run)
      index.set({ id, title, text: body, opened_at: created, owner: null });
    return run
      .filter(([, report]) => report.duplicate_of)
      .map(([id]) => index.similarTo(id).findIndex((other) => groupOf(other.id) === groupOf(id)) + 1 || Infinity);
  });
}

const grid: Parameters[] = [1.5, 3, 6].flatMap((titleWeight) =>
  [20, 50, 200].flatMap((halfWeightAt) =>
    [0, 0.25, 0.5].flatMap((spellingShare) =>
      [1, 7, 90].map((spanDays) => ({ titleWeight, halfWeightAt, spellingShare, spanDays })),
    ),
  ),
);

function tunedOn(reports: Report[]): Parameters {
  const reciprocalRank = (parameters: Parameters): number => meanBy(places(reports, parameters), (place) => 1 / place);
  return maxBy(grid, reciprocalRank) ?? defaultParameters;
}

function recall(found: number[]): Record<string, number> {
  const within = (top: number): number =>
    round(
      meanBy(found, (place) => Number(place <= top)),
      3,
    );
  return { queries: found.length, "R@1": within(1), "R@5": within(5), "R@10": within(10) };
}

function print(heading: string, onHadoop: number[], onSeamonkey: number[]): void {
  console.log(heading);
  console.table({
    hadoop: recall(onHadoop),
    seamonkey: recall(onSeamonkey),
    pooled: recall([...onHadoop, ...onSeamonkey]),
  });
}

const hadoop = readReports(folder, "hadoop");
const seamonkey = readReports(folder, "seamonkey");
print("As shipped", places(hadoop, defaultParameters), places(seamonkey, defaultParameters));
print("Tuned on the other tracker", places(hadoop, tunedOn(seamonkey)), places(seamonkey, tunedOn(hadoop)));
