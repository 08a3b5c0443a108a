import { startEmptyFlows } from "./empty-flow.ts";
import { emptyWorkflowRate } from "./empty-workflow.ts";
import { line, type Measure, perSecond } from "./measure.ts";
import { reportsOf } from "./reports.ts";
import { LARGE, type Rig } from "./rig.ts";

const REPORTS = 10_000;

/** A worker that has just started is still compiling, so like the peers it first does some work that is not timed. */
async function rateInto(rig: Rig, tasks: number, workers = 1): Promise<number> {
  await using muster = await rig.deploy(tasks);
  for (let running = 1; running < workers; running++) await muster.addWorker();
  await muster.import(reportsOf(rig.texts, 1000, tasks + REPORTS));
  const reports = reportsOf(rig.texts, REPORTS, tasks);
  return await perSecond(REPORTS, () => muster.import(reports));
}

async function emptyFlowRate({ servers }: Rig): Promise<number> {
  await using flows = startEmptyFlows(servers.redisUrl);
  await flows.run(1000);
  return await perSecond(REPORTS, () => flows.run(REPORTS));
}

/** Reports through `POST /runs` until all are planned, beside peers that do nothing for each. */
export const importRate: Measure = async function* (rig) {
  const flows = await emptyFlowRate(rig);
  const workflows = await emptyWorkflowRate(await rig.createDatabase(), 2000);
  const own = await rateInto(rig, 0);
  yield line`Empty BullMQ flows: ${flows} a second; empty DBOS workflows: ${workflows} a second`;
  yield line`${REPORTS} reports triaged: ${own} a second, ${own / Math.max(flows, workflows)}× the faster peer`;
};

export const importScaling: Measure = async function* (rig) {
  const [empty, large, paired] = [await rateInto(rig, 0), await rateInto(rig, LARGE), await rateInto(rig, 0, 2)];
  yield line`Into a store of ${LARGE}: ${large} a second, ${large / empty}× the ${empty} into an empty one`;
  yield line`With a second worker: ${paired} a second, ${paired / empty}×`;
};
