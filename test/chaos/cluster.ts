import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { freePort } from "@muster/cli/stack/address";
import { startServers, stopServers } from "@muster/cli/stack/servers";
import { initStore } from "@muster/core/members/init";
import { openRuntime } from "@muster/core/runtime/runtime";
import { readSettings } from "@muster/core/settings";
import { range } from "es-toolkit";
import { startProxy, startProxyTo } from "../support/proxy.ts";
import { poolOf } from "../support/sql.ts";
import { App } from "./app.ts";
import { patiently } from "./patience.ts";

export const APIS = 2;
export const WORKERS = 3;

export type Cluster = Awaited<ReturnType<typeof startCluster>>;

/** A private Postgres and Redis in `home`, APIs and workers. A proxy stands before Postgres and before each API. */
export async function startCluster(home: string, onCrash: (error: Error) => void) {
  await using parts = new AsyncDisposableStack();
  parts.defer(() => stopServers(home));
  const { databaseUrl, redisUrl } = await startServers(home);
  const { token } = await initStore({ databaseUrl, zone: "UTC", owner: "owner" });
  // The observer's own hold on the store. With its dispatcher closed it can start no run, so it never helps work along.
  const runtime = await openRuntime(readSettings({ MUSTER_DATABASE_URL: databaseUrl, MUSTER_REDIS_URL: redisUrl }));
  await runtime.dispatcher.close();
  parts.defer(() => runtime.close());
  const postgresProxy = parts.adopt(await startProxyTo(databaseUrl), (proxy) => proxy.stop());

  const settings = {
    MUSTER_DATABASE_URL: postgresProxy.url,
    MUSTER_REDIS_URL: redisUrl,
    MUSTER_SECRET_KEY: randomUUID(),
    MUSTER_LOG_LEVEL: "warn",
    NODE_COMPILE_CACHE: join(home, "compiled"),
  };
  const postgresIsUp = () => patiently(() => poolOf(runtime)`select`);
  const startApp = (command: "api" | "worker", number: number, env = {}) => {
    const logFile = join(home, `${command}-${number}.log`);
    const app = new App({ command, env: { ...settings, ...env }, logFile, postgresIsUp, onCrash });
    return parts.adopt(app, () => app.kill());
  };
  const workers = range(WORKERS).map((number) => startApp("worker", number));
  const apis = await Promise.all(
    range(APIS).map(async (number) => {
      const port = await freePort("127.0.0.1", 0);
      const proxy = parts.adopt(await startProxy({ host: "127.0.0.1", port }), (started) => started.stop());
      return { app: startApp("api", number, { MUSTER_PORT: port }), proxy, url: `http://127.0.0.1:${proxy.port}` };
    }),
  );
  return Object.assign(parts.move(), { home, redisUrl, token, runtime, postgresProxy, workers, apis });
}
