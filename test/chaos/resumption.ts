import assert from "node:assert";
import { runKey } from "@muster/schema";
import { poolOf } from "../support/sql.ts";
import type { Cluster } from "./cluster.ts";
import { patiently } from "./patience.ts";
import type { Receiver } from "./receiver.ts";
import type { Traffic } from "./traffic.ts";

/** How many stages each unfinished run has done. */
async function progressOfRuns({ runtime }: Cluster) {
  const runs = await poolOf(runtime)`
    select id, (select count(*) from stages where run_id = id and done) as done from runs where status <> 'completed'`;
  return new Map(runs.map(({ id, done }) => [runKey(id), done]));
}

async function newSignalIsTriaged(cluster: Cluster, traffic: Traffic) {
  const run = await traffic.sendProbe();
  await patiently(async () => assert(!(await progressOfRuns(cluster)).has(run), `${run} is stuck.`));
}

async function everyRunMovesOn(cluster: Cluster) {
  const before = await patiently(() => progressOfRuns(cluster));
  await patiently(async () => {
    for (const [run, done] of await progressOfRuns(cluster)) assert(done !== before.get(run), `${run} is stuck.`);
  });
}

async function receiverHearsMore({ positions }: Receiver) {
  const heard = positions.size;
  await patiently(() => assert(positions.size > heard, "The webhook is stuck."));
}

/** The seconds from now until each kind of work has resumed. */
export async function timeResumption(cluster: Cluster, traffic: Traffic, receiver: Receiver) {
  const began = performance.now();
  const timed = (resumed: Promise<void>) => resumed.then(() => (performance.now() - began) / 1000);
  const [signal, runs, webhook] = await Promise.all(
    [newSignalIsTriaged(cluster, traffic), everyRunMovesOn(cluster), receiverHearsMore(receiver)].map(timed),
  );
  return { signal, runs, webhook };
}
