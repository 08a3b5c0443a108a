import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { apiIsReady, freePort } from "@muster/cli/stack/address";
import { type ServerUrls, startServers, stopServers } from "@muster/cli/stack/servers";
import { initStore } from "@muster/core/store/init";
import { type Client, createClient } from "@muster/schema/client";
import { createDatabase } from "../../test/support/databases.ts";

const cliEntry = fileURLToPath(new URL("../../apps/cli/src/main.ts", import.meta.url));

export interface Deployment extends AsyncDisposable {
  api: Client;
  databaseUrl: string;
}

/** The Postgres and Redis that Muster and whatever it is compared with share. */
export interface Rig extends ServerUrls, AsyncDisposable {
  /** An empty store, with its API and worker as processes of their own. */
  deploy(): Promise<Deployment>;
}

export async function startRig(): Promise<Rig> {
  const home = mkdtempSync(join(tmpdir(), "muster-bench-"));
  const servers = await startServers(home);
  let stores = 0;
  return {
    ...servers,
    deploy: async () =>
      deploy({ ...servers, databaseUrl: await createDatabase(servers.databaseUrl, `bench_${++stores}`) }),
    async [Symbol.asyncDispose]() {
      await stopServers(home);
      rmSync(home, { recursive: true, force: true });
    },
  };
}

async function deploy({ databaseUrl, redisUrl }: ServerUrls): Promise<Deployment> {
  const { token } = await initStore({ databaseUrl, zone: "UTC", owner: "bench" });
  const port = await freePort("127.0.0.1", 0);
  const url = `http://127.0.0.1:${port}`;
  const env = {
    MUSTER_DATABASE_URL: databaseUrl,
    MUSTER_REDIS_URL: redisUrl,
    MUSTER_PORT: String(port),
    MUSTER_LOG_LEVEL: "warn",
  };
  const apps = ["api", "worker"].map((app) => spawn(process.execPath, [cliEntry, app], { env, stdio: "inherit" }));
  const ended = apps.map((app) => once(app, "exit"));
  while (!(await apiIsReady(url))) {
    if (apps.some(({ exitCode }) => exitCode !== null)) throw new Error("Muster did not start.");
    await sleep(50);
  }
  const api = createClient({ url, token });
  // A run that has ended shows that the worker is up too.
  await api("run_show", { id: (await api("run_start", { full: true })).id, wait: 60 });
  return {
    api,
    databaseUrl,
    async [Symbol.asyncDispose]() {
      for (const app of apps) app.kill();
      await Promise.all(ended);
    },
  };
}
