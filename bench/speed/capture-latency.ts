import { EventEmitter, once } from "node:events";
import { startEmptyFlows } from "./empty-flow.ts";
import { line, type Measure, medians } from "./measure.ts";
import { LARGE } from "./rig.ts";

/** From sending one capture until its run has committed the plan, beside one empty flow. */
export const captureLatency: Measure = async function* (rig) {
  await using flows = startEmptyFlows(rig.servers.redisUrl);
  await using muster = await rig.deploy(LARGE);
  const runs = new EventEmitter();
  await muster.sql.listen("run_ended", () => runs.emit("ended"));
  const capture = (turn: number): Promise<unknown> =>
    Promise.all([once(runs, "ended"), muster.api("task_capture", { text: rig.texts[turn]?.title ?? "" })]);

  // Apart, since each leaves some tidying up that the other would pay for.
  const [empty] = await medians(300, [() => flows.run(1)]);
  const [own] = await medians(300, [capture]);
  yield line`One capture to its plan at ${LARGE} tasks, median: ${own} ms, ${own / empty}× an empty flow's ${empty} ms`;
};
