import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { apiIsReady, freePort } from "@muster/cli/stack/address";
import { type AppName, nodeOptions } from "@muster/cli/stack/launch";
import type { ServerUrls } from "@muster/cli/stack/servers";
import { initStore } from "@muster/core/members/init";
import type { Run } from "@muster/schema";
import { type Client, createClient } from "@muster/schema/client";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { connectPostgres } from "@muster/store/connect";
import { chunk, sumBy } from "es-toolkit";
import type postgres from "postgres";
import { line } from "./measure.ts";
import type { IssueSignal } from "./reports.ts";

/** As the package has it. `npm run bench` builds it first. */
export const cliEntry = fileURLToPath(new URL("../../dist/muster.js", import.meta.url));

/** One store, with its API and workers as processes of their own. */
export class Deployment implements AsyncDisposable {
  readonly url: string;
  readonly token: string;
  readonly api: Client;
  readonly sql: postgres.Sql;
  readonly processes: { app: AppName; child: ChildProcess; ended: Promise<unknown> }[] = [];
  readonly #env: NodeJS.ProcessEnv;

  private constructor({ databaseUrl, redisUrl }: ServerUrls, port: number, token: string) {
    this.url = `http://127.0.0.1:${port}`;
    this.token = token;
    this.api = createClient(this);
    this.sql = connectPostgres(databaseUrl);
    this.#env = {
      ...{ MUSTER_DATABASE_URL: databaseUrl, MUSTER_REDIS_URL: redisUrl, MUSTER_PORT: String(port) },
      ...{ MUSTER_SECRET_KEY: token, MUSTER_LOG_LEVEL: "warn" },
    };
  }

  static async start(servers: ServerUrls): Promise<Deployment> {
    const { token } = await initStore({ databaseUrl: servers.databaseUrl, zone: "UTC", owner: "bench" });
    const deployment = new Deployment(servers, await freePort("127.0.0.1", 0), token);
    const api = deployment.#spawn("api");
    while (!(await apiIsReady(deployment.url))) {
      if (api.exitCode !== null) throw new Error("Muster did not start.");
      await sleep(50);
    }
    return deployment;
  }

  /** Resolves once a run has been planned, which for the first worker means that it is ready. */
  async addWorker(): Promise<void> {
    this.#spawn("worker");
    await this.ended(await this.api("run_start", { signals: [{ source: "bench", id: "1", title: "Warm up" }] }));
  }

  async ended({ id }: Pick<Run, "id">): Promise<Run> {
    const run = await this.api("run_show", { id, wait: 600 });
    if (run.status !== "completed") throw new Error(`${id} is ${run.status}.`);
    return run;
  }

  /** Sends reports as `muster run` does, and waits until each is a planned task. */
  /** Sends all at once, and waits until all are planned. Returns the number of new tasks. */
  async triage(all: object[]): Promise<number> {
    const runs: Run[] = [];
    for (const signals of chunk(all, SIGNALS_IN_A_RUN)) runs.push(await this.api("run_start", { signals }));
    const ended: Run[] = [];
    for (const run of runs) ended.push(await this.ended(run));
    return sumBy(ended, ({ counts }) => counts.created);
  }

  async import(reports: IssueSignal[]): Promise<void> {
    const created = await this.triage(reports);
    if (created !== reports.length) throw new Error(`${reports.length} reports became ${created} tasks.`);
  }

  memory(): string {
    const kibibytes = (pid?: number): number => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)]));
    return this.processes.map(({ app, child }) => line`${app} ${kibibytes(child.pid) / 1024} MB`).join(", ");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { child } of this.processes) child.kill();
    await Promise.all([this.sql.end(), ...this.processes.map(({ ended }) => ended)]);
  }

  #spawn(app: AppName): ChildProcess {
    const child = spawn(process.execPath, [...nodeOptions[app], cliEntry, app], { env: this.#env, stdio: "inherit" });
    this.processes.push({ app, child, ended: once(child, "exit") });
    return child;
  }
}
