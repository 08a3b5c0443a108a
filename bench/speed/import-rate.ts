import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { chunk, sumBy } from "es-toolkit";
import { startEmptyFlows } from "./empty-flow.ts";
import { type Measure, milliseconds } from "./measure.ts";

/** Reports through `POST /runs` until all are planned, beside an empty flow for each. */
export const importRate: Measure = async (rig, reports) => {
  await using flows = startEmptyFlows(rig.redisUrl);
  await flows.run(200);
  const emptyRate = (reports.length / (await milliseconds(() => flows.run(reports.length)))) * 1000;

  await using muster = await rig.deploy();
  const elapsed = await milliseconds(async () => {
    const ids: string[] = [];
    for (const signals of chunk(reports, SIGNALS_IN_A_RUN)) ids.push((await muster.api("run_start", { signals })).id);
    const runs = await Promise.all(ids.map((id) => muster.api("run_show", { id, wait: 600 })));
    const created = sumBy(runs, ({ status, counts }) => (status === "completed" ? counts.created : 0));
    if (created !== reports.length) throw new Error(`${reports.length} reports became ${created} tasks.`);
  });
  const rate = (reports.length / elapsed) * 1000;
  return [
    `${reports.length} reports fully triaged: ${rate.toFixed(0)} a second; empty flows: ${emptyRate.toFixed(0)} a second; ratio ${(rate / emptyRate).toFixed(2)}`,
  ];
};
