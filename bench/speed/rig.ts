import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ServerUrls, startServers, stopServers } from "@muster/cli/stack/servers";
import { connectPostgres } from "@muster/store/connect";
import type postgres from "postgres";
import { Deployment } from "./deployment.ts";
import { backlogOf, type Text } from "./reports.ts";

export const LARGE = 100_000;

/** The Postgres and Redis that Muster shares with whatever it is compared with. */
export class Rig {
  readonly home: string;
  readonly servers: ServerUrls;
  readonly texts: Text[];
  readonly sql: postgres.Sql;
  #databases = 0;

  constructor(home: string, servers: ServerUrls, texts: Text[]) {
    this.home = home;
    this.servers = servers;
    this.texts = texts;
    this.sql = connectPostgres(servers.databaseUrl, { max: 1 });
  }

  /** Gives its URL. */
  async createDatabase(template = "template1", name = `bench_${process.pid}_${++this.#databases}`): Promise<string> {
    // This strategy ends with a checkpoint, so that no measure pays for the writes of the one before.
    await this.sql`create database ${this.sql(name)} template ${this.sql(template)} strategy file_copy`;
    return Object.assign(new URL(this.servers.databaseUrl), { pathname: `/${name}` }).href;
  }

  /** A fresh copy of a store of so many tasks, with its API running and no worker yet. */
  async serve(tasks = 0): Promise<Deployment> {
    const databaseUrl = await this.createDatabase(tasks ? await this.#template(tasks) : undefined);
    await using sql = connectPostgres(databaseUrl);
    // The id names its queues, which copies must not share.
    if (tasks) await sql`update team set id = default`;
    return await Deployment.start({ ...this.servers, databaseUrl });
  }

  async deploy(tasks = 0): Promise<Deployment> {
    const muster = await this.serve(tasks);
    await muster.addWorker();
    // Until the worker has read the store it finds no similar tasks, and takes a core from whatever is measured.
    while (!(await muster.sql`select from similars where task_id = (select max(id) from tasks)`).length)
      await sleep(100);
    return muster;
  }

  async #template(tasks: number): Promise<string> {
    const name = `store_${tasks}`;
    if ((await this.sql`select from pg_database where datname = ${name}`).length) return name;
    await using muster = await Deployment.start({
      ...this.servers,
      databaseUrl: await this.createDatabase("template1", name),
    });
    await muster.addWorker();
    await muster.import(backlogOf(this.texts, tasks));
    await muster.sql`vacuum analyze`;
    return name;
  }
}

export async function startRig(texts: Text[]): Promise<Rig & AsyncDisposable> {
  const home = mkdtempSync(join(tmpdir(), "muster-bench-"));
  const rig = new Rig(home, await startServers(home), texts);
  return Object.assign(rig, {
    async [Symbol.asyncDispose](): Promise<void> {
      await rig.sql.end();
      await stopServers(home);
      rmSync(home, { recursive: true, force: true });
    },
  });
}
