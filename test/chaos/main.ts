import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { median, round } from "es-toolkit";
import { poolOf } from "../support/sql.ts";
import { checks, violationsOf } from "./checks.ts";
import { type Cluster, startCluster } from "./cluster.ts";
import { guards } from "./guards.ts";
import { endure, type Struck, settle } from "./ordeal.ts";

function count(text: string) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const options = new Command("npm run chaos --")
  .description("Breaks real processes under load, then checks that nothing was lost or doubled")
  .option("--seed <text>", "decides the signals and the faults", String(Date.now()))
  .option("--signals <count>", "how many to send", count, 100_000)
  .option("--faults <count>", "how many to cause", count, 200)
  .option("--resume-within <seconds>", "of each fault's end", count, 30)
  .addOption(new Option("--without <guard>", "take a guard away, to see the checks fail").choices(Object.keys(guards)))
  .parse()
  .opts();

const elapsed = () => `${Math.round(performance.now() / 1000)} s`;
const slowest = ({ seconds }: Struck) => Math.max(...Object.values(seconds));

function verdict(rule: string, violations: unknown[]) {
  console.log(violations.length ? `FAIL  ${rule} (${violations.length} found)` : `ok    ${rule}`);
  for (const violation of violations.slice(0, 3)) console.log(`        ${JSON.stringify(violation).slice(0, 1000)}`);
  return violations.length === 0;
}

function printResumption(faults: Struck[]) {
  const kinds = [...Map.groupBy(faults, ({ kind }) => kind), ["all", faults] as const].map(([kind, struck]) => {
    const times = struck.map(slowest);
    return [
      kind,
      { faults: times.length, "median s": round(median(times), 1), "most s": round(Math.max(...times), 1) },
    ];
  });
  console.table(Object.fromEntries(kinds));
}

async function passes(cluster: Cluster) {
  const { runtime, workers, apis } = cluster;
  // Old runs are evidence here, and would be pruned.
  await poolOf(runtime)`create rule keep_runs as on delete to runs do instead nothing`;
  if (options.without) await poolOf(runtime).unsafe(guards[options.without]);

  const faults: Struck[] = [];
  const evidence = await endure(cluster, options, (burst) => {
    faults.push(...burst);
    const most = (work: keyof Struck["seconds"]) => round(Math.max(0, ...burst.map(({ seconds }) => seconds[work])), 1);
    const resumed = `new signals in ${most("signal")} s, runs in ${most("runs")} s, the webhook in ${most("webhook")} s`;
    console.log(`${elapsed()}: ${faults.length} faults. Resumed: ${resumed}`);
  });
  await settle(runtime);
  await Promise.all([...workers, ...apis.map(({ app }) => app)].map((app) => app.kill()));

  const { ledger, receiver } = evidence;
  const [{ tasks }] = await poolOf(runtime)`select count(*) as tasks from tasks`;
  console.log(`${elapsed()}: ${ledger.signals} signals, ${tasks} tasks, ${ledger.claims.length} claimed and closed`);
  console.log(`${receiver.positions.size} events received, and ${receiver.repeats} repeats`);
  if (faults.length) printResumption(faults);
  const verdicts = [
    verdict(
      `work resumed within ${options.resumeWithin} s of each fault's end`,
      faults.filter((fault) => slowest(fault) > options.resumeWithin),
    ),
  ];
  for (const [rule, check] of Object.entries(checks)) verdicts.push(verdict(rule, await violationsOf(check, evidence)));
  return verdicts.every(Boolean);
}

const home = mkdtempSync(join(tmpdir(), "muster-chaos-"));
console.log(`Seed ${options.seed}: ${options.signals} signals under ${options.faults} faults`);
const { promise: interrupted, reject: interrupt } = Promise.withResolvers<never>();
interrupted.catch(() => {});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt(`Stopped by ${signal}.`));
const cluster = await startCluster(home, interrupt);
const passed = await Promise.race([passes(cluster), interrupted]).catch(console.error);
await cluster.disposeAsync();
if (passed) rmSync(home, { recursive: true });
console.log(passed ? `Passed in ${elapsed()}.` : `Failed. The store and the logs are in ${home}`);
// After a failure, clients are still retrying.
process.exit(passed ? 0 : 1);
