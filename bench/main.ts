import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { captureLatency } from "./speed/capture-latency.ts";
import { importRate } from "./speed/import-rate.ts";
import type { Measure } from "./speed/measure.ts";
import { generatedReports, realReports } from "./speed/reports.ts";
import { startRig } from "./speed/rig.ts";

const measures: Record<string, Measure> = { import: importRate, latency: captureLatency };

const { values, positionals } = parseArgs({ allowPositionals: true, options: { data: { type: "string" } } });
const unknown = positionals.filter((name) => !measures[name]);
if (unknown.length) throw new Error(`No measure is called ${unknown}. There are: ${Object.keys(measures).join(", ")}.`);

const reports = values.data ? realReports(values.data) : generatedReports(2500);
console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
await using rig = await startRig();
for (const name of positionals.length ? positionals : Object.keys(measures)) {
  for (const line of (await measures[name]?.(rig, reports)) ?? []) console.log(line);
}
