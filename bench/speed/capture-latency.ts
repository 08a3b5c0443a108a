import { EventEmitter, once } from "node:events";
import { connectPostgres } from "@muster/core/store/addresses";
import { median } from "es-toolkit";
import { startEmptyFlows } from "./empty-flow.ts";
import { type Measure, milliseconds } from "./measure.ts";

const SAMPLES = 100;

/** From sending one capture until its run has committed the plan, beside one empty flow. The two take turns. */
export const captureLatency: Measure = async (rig, reports) => {
  await using flows = startEmptyFlows(rig.redisUrl);
  await using muster = await rig.deploy();
  await using sql = connectPostgres(muster.databaseUrl);
  const runs = new EventEmitter();
  await sql.listen("run_ended", () => runs.emit("ended"));

  const [own, empty]: [number[], number[]] = [[], []];
  for (const { title } of reports.slice(0, SAMPLES)) {
    own.push(await milliseconds(() => Promise.all([once(runs, "ended"), muster.api("task_capture", { text: title })])));
    empty.push(await milliseconds(() => flows.run(1)));
  }
  const [ownMedian, emptyMedian] = [median(own), median(empty)];
  return [
    `One capture to its plan, median: ${ownMedian.toFixed(1)} ms; one empty flow: ${emptyMedian.toFixed(1)} ms; ratio ${(ownMedian / emptyMedian).toFixed(1)}`,
  ];
};
