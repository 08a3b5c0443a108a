import assert from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { numberEvents } from "@muster/core/journal/journal";
import type { Runtime } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { range, Semaphore } from "es-toolkit";
import { poolOf } from "../support/sql.ts";
import { enrolAgents } from "./agents.ts";
import { addGithub, retryingClient } from "./clients.ts";
import type { Cluster } from "./cluster.ts";
import { BURST_TIME, type Fault, planBurst, strike } from "./faults.ts";
import { patiently } from "./patience.ts";
import { seededRandom } from "./random.ts";
import { startReceiver } from "./receiver.ts";
import { timeResumption } from "./resumption.ts";
import { type Request, Traffic } from "./traffic.ts";

const FAULTS_IN_A_BURST = 10;
const REQUESTS_AT_ONCE = 24;
/** So that the first fault of a burst finds work under way. */
const HEAD_START = 1000;

export interface Ordeal {
  seed: string;
  signals: number;
  faults: number;
}

export type Struck = Fault & { seconds: Awaited<ReturnType<typeof timeResumption>> };

/** Sets up the source, the agents and the receiver. */
export async function prepareTeam(urls: string[], token: string, seed: string) {
  const api = retryingClient(urls, token);
  const traffic = new Traffic(api, await addGithub(urls, api), seededRandom(`${seed} traffic`));
  return { traffic, runAgents: await enrolAgents(urls, api), receiver: await startReceiver(api) };
}

/** Spreads the requests over so many milliseconds, and resolves once all are acknowledged. */
export async function sendOver(time: number, requests: Request[]) {
  const slots = new Semaphore(REQUESTS_AT_ONCE);
  await Promise.all(
    requests.map(async (send, index) => {
      await sleep((time * index) / requests.length);
      await slots.acquire();
      await send().finally(() => slots.release());
    }),
  );
}

/** Sends the signals in equal shares, each under a burst of faults. A burst begins once work has resumed. */
export async function endure(cluster: Cluster, { seed, signals, faults }: Ordeal, onBurst: (burst: Struck[]) => void) {
  const urls = cluster.apis.map(({ url }) => url);
  const { traffic, runAgents, receiver } = await prepareTeam(urls, cluster.token, seed);
  cluster.use(receiver);
  const random = seededRandom(`${seed} faults`);
  const bursts = Math.max(1, Math.ceil(faults / FAULTS_IN_A_BURST));
  const shareOf = (total: number, burst: number) => Math.floor((total + burst) / bursts);

  const strikeAndTime = async (fault: Fault): Promise<Struck> => {
    await sleep(HEAD_START);
    await strike(cluster, fault);
    return { ...fault, seconds: await timeResumption(cluster, traffic, receiver) };
  };
  const over = new AbortController();
  const goThroughBursts = async () => {
    for (const burst of range(bursts)) {
      const [struck] = await Promise.all([
        Promise.all(planBurst(random, shareOf(faults, burst)).map(strikeAndTime)),
        sendOver(BURST_TIME + 2 * HEAD_START, traffic.plan(shareOf(signals, burst))),
      ]);
      onBurst(struck);
    }
  };
  await Promise.all([goThroughBursts().finally(() => over.abort()), runAgents(traffic.ledger, over.signal)]);
  return { runtime: cluster.runtime, ledger: traffic.ledger, receiver };
}

/** Waits until no work is left, or what is left has long stopped shrinking. The checks then say which it was. */
export async function settle(runtime: Runtime) {
  const workLeft = async () => {
    await numberEvents(systemContext(runtime, "sweep"));
    // In one statement, since a run that ends leaves an event.
    const [{ runs, loose, unsent }] = await poolOf(runtime)`select
      (select count(*) from runs where status in ('queued', 'running')) as runs,
      (select count(*) from deliveries where run_id is null) + (select count(*) from stale where run_id is null) as loose,
      (select count(*) from events where position is null or position > (select position from webhooks)) as unsent`;
    return runs + loose + unsent;
  };
  for (let left = await workLeft(); left > 0; ) {
    const before = left;
    left = await patiently(async () => {
      const now = await workLeft();
      assert(now !== before);
      return now;
    }).catch(() => 0);
  }
}
