import { startApi } from "@muster/api";
import { overNodeHttp } from "@muster/cli/transport";
import { initStore } from "@muster/core/members/init";
import { openRuntime } from "@muster/core/runtime/runtime";
import { readSettings } from "@muster/core/settings";
import type { Member, Scope } from "@muster/schema";
import { createClient } from "@muster/schema/client";
import { NO_WORKER } from "@muster/schema/words";
import { startWorker } from "@muster/worker";
import { once } from "es-toolkit";
import { expect, inject, onTestFinished, vi } from "vitest";
import { cloneTemplate } from "./databases.ts";
import { poolOf } from "./sql.ts";

/** A Monday, as the working day begins. */
export const NOW = "2027-01-04T09:00:00.000Z";
export const OWNER = "mina";

export type Muster = Awaited<ReturnType<typeof startMuster>>;

export function eventually<Value>(check: () => Promise<Value> | Value, timeout = 60_000) {
  return vi.waitFor(check, { timeout, interval: 50 });
}

/** A store of its own, with the API and a worker in this process. It stops when the test ends. */
export async function startMuster({ worker = true, env: extraEnv = {} as Record<string, string> } = {}) {
  const env = {
    MUSTER_DATABASE_URL: await cloneTemplate(inject("databaseUrl")),
    MUSTER_REDIS_URL: inject("redisUrl"),
    MUSTER_PORT: "0",
    MUSTER_TZ: "UTC",
    MUSTER_OWNER: OWNER,
    MUSTER_SECRET_KEY: "a key that is only for tests",
    MUSTER_CLOCK_OFFSET_MS: String(Date.parse(NOW) - Date.now()),
    MUSTER_LOG_LEVEL: process.env.MUSTER_LOG_LEVEL ?? "silent",
    ...extraEnv,
  };
  const settings = readSettings(env);
  const { token } = await initStore({ ...settings, databaseUrl: env.MUSTER_DATABASE_URL });
  const runtime = await openRuntime(settings);
  const { url, stop } = await startApi(runtime);
  const services: { stop(): Promise<void> }[] = [{ stop }];
  const addWorker = () => {
    const added = { stop: once(startWorker(runtime).stop) };
    services.push(added);
    return added;
  };
  if (worker) addWorker();
  onTestFinished(async () => {
    await Promise.all(services.map((service) => service.stop()));
    await runtime.close();
  });
  // `fetch` would cost more than most operations do.
  const clientFor = (token: string) => createClient({ url, token }, overNodeHttp);
  const api = clientFor(token);

  return {
    runtime,
    sql: poolOf(runtime),
    url,
    token,
    api,
    addWorker,
    /** For other processes on this store. */
    env: { ...env, MUSTER_URL: url, MUSTER_TOKEN: token },

    /** Adds a member, and returns a client with a token of theirs. */
    async join(name: string, kind: Member["kind"] = "person", scope: Scope = "write") {
      await api("member_add", { name, kind });
      const made = await api("token_create", { name, scope });
      return Object.assign(clientFor(made.token), { token: made.token });
    },

    /** Sends signals in one run, and waits for it to complete. */
    async run(signals: unknown[], as = api) {
      const run = await as("run_show", { id: (await as("run_start", { signals })).id, wait: 100 });
      expect(run, run.error ?? "").toMatchObject({ status: "completed" });
      return run;
    },

    /** Every task of any status, in rank order. */
    tasks: async (as = api) => (await as("task_list", { all: true, limit: 1000 })).items,

    /** The warnings above the queue, less the one that a test without a worker always gets. */
    warnings: async (as = api) => (await as("warning_list", {})).items.filter((line) => !line.startsWith(NO_WORKER)),

    /** Waits until no work is left for a worker. */
    settled: () =>
      eventually(async () => {
        const waiting = await poolOf(runtime)`
          select from deliveries where run_id is null or run_id not in (select id from runs where status = 'cancelled')
          union all select from stale union all select from reviews
          union all select from runs where status in ('queued', 'running')`;
        expect(waiting).toHaveLength(0);
      }),

    /** Moves this process's clock on. */
    advance(milliseconds: number) {
      runtime.settings.clockOffset += milliseconds;
    },

    /** A request as the owner, for tests of HTTP itself. */
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}`, ...init.headers } }),
  };
}

/** An open issue in Muster's own format. */
export function issue(id: number | string, fields: object = {}) {
  const title = `Export number ${id} leaves out archived orders`;
  return { source: "tracker", id: `SHOP-${id}`, kind: "issue", title, at: "2027-01-04T08:00:00Z", ...fields };
}
