import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Deployment } from "./deployment.ts";
import { line, type Measure, milliseconds, percentile95 } from "./measure.ts";
import { reportsOf } from "./reports.ts";
import { LARGE } from "./rig.ts";

const PAUSE = 200;
const IDLE_SAMPLES = 100;

interface Sample {
  ranked: number;
  planned: number;
}

async function raiseAlert({ api, sql }: Deployment): Promise<Sample> {
  const key = randomUUID().slice(0, 8);
  let id = "";
  const ranked = await milliseconds(async () => {
    id = (await api("task_capture", { text: `Host ${key} is down`, severity: 5, client_key: key })).task_id ?? "";
  });
  const isUnplanned = async (): Promise<boolean> =>
    (await sql`select from stale where ${id.replace(/\D/g, "")} = any(task_ids)`).length > 0;
  const waited = await milliseconds(async () => {
    while (await isUnplanned()) await sleep(10);
  });
  await api("task_done", { id });
  await sleep(PAUSE);
  return { ranked, planned: ranked + waited };
}

export async function sampleAlertsDuring(muster: Deployment, work: Promise<unknown>): Promise<Sample[]> {
  const samples: Sample[] = [];
  let isWorking = true;
  const ended = Promise.allSettled([work]).then(() => {
    isWorking = false;
  });
  while (isWorking) samples.push(await raiseAlert(muster));
  await Promise.all([ended, work]);
  return samples;
}

/** A critical capture's answer names its ranked task. The plan follows in a run. */
export const urgentCapture: Measure = async function* (rig) {
  await using muster = await rig.deploy();
  const idle: Sample[] = [];
  while (idle.length < IDLE_SAMPLES * 1.2) idle.push(await raiseAlert(muster));
  const busy = await sampleAlertsDuring(muster, muster.import(reportsOf(rig.texts, LARGE)));
  for (const step of ["ranked", "planned"] as const) {
    const slow = (samples: Sample[]): number => percentile95(samples.map((sample) => sample[step]));
    const [calm, loaded] = [slow(idle.slice(-IDLE_SAMPLES)), slow(busy)];
    yield line`A critical capture during an import of ${LARGE}, until ${step}, 95th percentile of ${busy.length}: ${loaded} ms, ${loaded / calm}× the ${calm} ms when idle`;
  }
  yield `Memory after that import: ${muster.memory()}`;
};
