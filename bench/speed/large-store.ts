import { send } from "@muster/schema/client";
import { range } from "es-toolkit";
import type { Deployment } from "./deployment.ts";
import { line, type Measure, milliseconds } from "./measure.ts";
import { memberName, TEAM_SIZE } from "./reports.ts";
import { LARGE } from "./rig.ts";

const seconds = async (work: () => unknown): Promise<number> => (await milliseconds(work)) / 1000;

async function download(muster: Deployment, path: string): Promise<number> {
  let bytes = 0;
  for await (const part of (await send(muster, path)).body ?? []) bytes += part.length;
  return bytes;
}

/** The jobs that read a whole store, at two sizes to show how they grow, and the memory that they leave in use. */
export const wholeStoreJobs: Measure = async function* (rig) {
  for (const tasks of [LARGE / 10, LARGE]) {
    await using muster = await rig.serve(tasks);
    const { api } = muster;
    const coldStart = await seconds(() => muster.addWorker());
    const fullRun = await seconds(async () => muster.ended(await api("run_start", { full: true })));
    yield line`At ${tasks} tasks: a worker's start to its first plan ${coldStart} s; a full run ${fullRun} s; then ${muster.memory()}`;

    for (const name of range(TEAM_SIZE).map(memberName)) await api("member_add", { name, kind: "person" });
    const meeting = { source: "calendar", id: "1", kind: "event", title: "All hands", start: new Date().toISOString() };
    let planned = 0;
    const plans = await seconds(async () => {
      ({ planned } = (await muster.ended(await api("run_start", { signals: [meeting] }))).counts);
    });
    const members = await milliseconds(() => api("member_list", {}));
    let bytes = 0;
    const exported = await seconds(async () => {
      bytes = await download(muster, "/export?all=true");
    });
    yield line`At ${tasks} tasks: plans for ${planned} people ${plans} s; their list ${members} ms; an export of ${bytes / 1e6} MB ${exported} s; then ${muster.memory()}`;
  }
};
