/** Usage: npm run bench -- [--data FOLDER [--tracker NAME]] [MEASURE…]. docs/speed.md explains each measure. */

import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { readReports } from "./judgement/duplicates-data.ts";
import { captureLatency } from "./speed/capture-latency.ts";
import { nextCommand, previewCommand } from "./speed/command-line.ts";
import { upAndIdle } from "./speed/idle.ts";
import { importRate, importScaling } from "./speed/import-rate.ts";
import { intakeRate, steadyIntake } from "./speed/intake.ts";
import { wholeStoreJobs } from "./speed/large-store.ts";
import type { Measure } from "./speed/measure.ts";
import { operationTimes } from "./speed/operations.ts";
import { readerRates } from "./speed/readers.ts";
import { generatedTexts } from "./speed/reports.ts";
import { startRig } from "./speed/rig.ts";
import { searchTimes } from "./speed/search.ts";
import { urgentCapture } from "./speed/urgent-capture.ts";

const measures: Record<string, Measure> = {
  import: importRate,
  scaling: importScaling,
  intake: intakeRate,
  steady: steadyIntake,
  latency: captureLatency,
  urgent: urgentCapture,
  operations: operationTimes,
  search: searchTimes,
  next: nextCommand,
  store: wholeStoreJobs,
  readers: readerRates,
  preview: previewCommand,
  idle: upAndIdle,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { data: { type: "string" }, tracker: { type: "string", default: "hadoop" } },
});
const unknown = positionals.filter((name) => !measures[name]);
if (unknown.length) throw new Error(`No measure is called ${unknown}. There are: ${Object.keys(measures).join(", ")}.`);

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
await using rig = await startRig(values.data ? readReports(values.data, values.tracker) : generatedTexts(2500));
for (const name of positionals.length ? positionals : Object.keys(measures)) {
  for await (const line of measures[name]?.(rig) ?? []) console.log(`${name}: ${line}`);
}
