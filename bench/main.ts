import { cpus, totalmem } from "node:os";
import { Argument, Command } from "commander";
import { readReports } from "./judgement/duplicates-data.ts";
import { captureLatency } from "./speed/capture-latency.ts";
import { nextCommand, previewCommand } from "./speed/command-line.ts";
import { upAndIdle } from "./speed/idle.ts";
import { importRate, importScaling } from "./speed/import-rate.ts";
import { intakeRate, steadyIntake } from "./speed/intake.ts";
import { copyGrowth, longTranscript } from "./speed/large-input.ts";
import { wholeStoreJobs } from "./speed/large-store.ts";
import type { Measure } from "./speed/measure.ts";
import { operationTimes } from "./speed/operations.ts";
import { readerRates } from "./speed/readers.ts";
import { generatedTexts } from "./speed/reports.ts";
import { startRig } from "./speed/rig.ts";
import { searchTimes } from "./speed/search.ts";
import { talkRate } from "./speed/talk.ts";
import { urgentCapture } from "./speed/urgent-capture.ts";

const measures: Record<string, Measure> = {
  import: importRate,
  talk: talkRate,
  scaling: importScaling,
  intake: intakeRate,
  steady: steadyIntake,
  latency: captureLatency,
  urgent: urgentCapture,
  transcript: longTranscript,
  copies: copyGrowth,
  operations: operationTimes,
  search: searchTimes,
  next: nextCommand,
  store: wholeStoreJobs,
  readers: readerRates,
  preview: previewCommand,
  idle: upAndIdle,
};

const command = new Command("npm run bench --")
  .description("Times Muster beside its peers. docs/speed.md explains each measure.")
  .addArgument(new Argument("[measures...]", "all, if none is named").choices(Object.keys(measures)))
  .option("--data <folder>", "real reports, in place of generated text")
  .option("--tracker <name>", "whose reports", "hadoop")
  .parse();
const { data, tracker } = command.opts();

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
await using rig = await startRig(data ? readReports(data, tracker) : generatedTexts(2500));
for (const name of command.args.length ? command.args : Object.keys(measures)) {
  for await (const line of measures[name]?.(rig) ?? []) console.log(`${name}: ${line}`);
}
