import { setTimeout as sleep } from "node:timers/promises";
import { pidOf } from "@muster/cli/stack/daemons";
import { startPostgres } from "@muster/cli/stack/postgres";
import { askRedis } from "@muster/cli/stack/probes";
import { startRedis } from "@muster/cli/stack/redis";
import { withTimeout } from "es-toolkit";
import type { App } from "./app.ts";
import { APIS, type Cluster, WORKERS } from "./cluster.ts";
import { PATIENCE, patiently } from "./patience.ts";
import type { Random } from "./random.ts";

/** The faults of a burst begin within this time, and overlap. */
export const BURST_TIME = 6000;
/** Longer than a job's lock, and than Postgres lets a transaction idle. */
const FREEZE_TIME = 16_000;
const LONGEST_ABSENCE = 3000;

export interface Fault {
  kind: keyof typeof kinds;
  /** Which of the processes that it can strike. */
  target: number;
  delay: number;
  absence: number;
}

interface Kind {
  /** What it has to itself for a burst, and how many of those there are. */
  takes?: [name: string, count: number];
  /** Resolves at the fault's end. */
  strike(cluster: Cluster, fault: Fault): Promise<unknown>;
}

async function killApp(app: App, absence: number) {
  await app.kill();
  await sleep(absence);
  app.start();
}

async function killServer({ home }: Cluster, name: "postgres" | "redis", absence: number) {
  process.kill(pidOf(home, name), "SIGKILL");
  await sleep(absence);
  await patiently(() => (name === "postgres" ? startPostgres(home) : startRedis(home)));
}

/** Postgres's word that a transaction, or an insert outside one, is committed. */
function confirmsCommit(reply: Buffer) {
  return reply.includes("COMMIT\0") || reply.includes("INSERT 0 1\0Z\0\0\0\x05I");
}

function acknowledges(reply: Buffer) {
  return reply.toString("latin1", 0, 10) === "HTTP/1.1 2";
}

const kinds = {
  "kill a worker": {
    takes: ["worker", WORKERS],
    strike: ({ workers }, { target, absence }) => killApp(workers[target], absence),
  },
  "kill an API": {
    takes: ["api", APIS],
    strike: ({ apis }, { target, absence }) => killApp(apis[target].app, absence),
  },
  "freeze a worker": {
    takes: ["worker", WORKERS],
    async strike({ workers }, { target, absence }) {
      workers[target].signal("SIGSTOP");
      await sleep(FREEZE_TIME + absence);
      workers[target].signal("SIGCONT");
    },
  },
  "kill Redis": { takes: ["redis", 1], strike: (cluster, { absence }) => killServer(cluster, "redis", absence) },
  "empty Redis": { strike: ({ redisUrl }) => patiently(() => askRedis(redisUrl, (redis) => redis.flushall())) },
  "kill Postgres": {
    takes: ["postgres", 1],
    strike: (cluster, { absence }) => killServer(cluster, "postgres", absence),
  },
  "cut after a commit": { strike: ({ postgresProxy }) => postgresProxy.cutAt(confirmsCommit) },
  "cut an API's answer": {
    takes: ["answer", APIS],
    strike: ({ apis }, { target }) => apis[target].proxy.cutAt(acknowledges),
  },
} satisfies Record<string, Kind>;

export const faultKinds = Object.keys(kinds) as Fault["kind"][];

export function planBurst(random: Random, size: number): Fault[] {
  const faults: Fault[] = [];
  const taken = new Set<string>();
  while (faults.length < size) {
    const kind = random.pick(faultKinds);
    const { takes: [name, count] = [`nothing ${faults.length}`, 1] } = kinds[kind] as Kind;
    const target = random.below(count);
    if (taken.has(`${name} ${target}`)) continue;
    taken.add(`${name} ${target}`);
    faults.push({ kind, target, delay: random.below(BURST_TIME), absence: random.below(LONGEST_ABSENCE) });
  }
  return faults;
}

export async function strike(cluster: Cluster, fault: Fault) {
  await sleep(fault.delay);
  await withTimeout(() => kinds[fault.kind].strike(cluster, fault), PATIENCE);
}
