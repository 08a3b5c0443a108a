import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startApi } from "@muster/api";
import { initStore } from "@muster/core/members/init";
import { openRuntime } from "@muster/core/runtime/runtime";
import { readSettings, type Settings } from "@muster/core/settings";
import {
  addDays,
  atWallTime,
  DAY,
  type LocalDate,
  localDate,
  MusterError,
  type Plan,
  type Task,
  toInstant,
  weekdays,
} from "@muster/schema";
import { type Client, createClient } from "@muster/schema/client";
import { shipped } from "@muster/schema/shipped";
import { type Part, splitPaths } from "@muster/sources";
import { startWorker } from "@muster/worker";
import { readPages } from "./api.ts";
import { importParts } from "./import.ts";
import { showProgress } from "./print/output.ts";
import { startServers, stopServers } from "./stack/servers.ts";

/** The day that the example is written for, and its people. The first one's day is planned. */
const EXAMPLE = {
  date: "2027-01-04",
  members: ["mina", "ravi", "theo", "sofia", "jonas"] as const,
};

export interface Demo extends AsyncDisposable {
  api: Client;
  tasks: Task[];
  plan: Plan;
}

function nearestWorkingDay(today: LocalDate): LocalDate {
  const step = { 6: -1, 0: 1 }[new Date(today).getUTCDay()];
  return addDays(today, step ?? 0);
}

/** Its dates move, and with them the weekdays that its people speak of. */
async function* exampleMovedTo(date: LocalDate): AsyncIterable<Part> {
  const days = (Date.parse(date) - Date.parse(EXAMPLE.date)) / DAY;
  for await (const part of splitPaths([shipped.examples])) {
    const text = new TextDecoder()
      .decode(part.bytes)
      .replace(/\b\d{4}-\d\d-\d\d/g, (day) => addDays(day, days))
      .replace(
        new RegExp(weekdays.join("|"), "g"),
        (name) => weekdays.at((weekdays.indexOf(name) + days) % 7) as string,
      );
    yield { ...part, bytes: Buffer.from(text) };
  }
}

/** A whole Muster that leaves nothing behind once `cleanup` is disposed of. */
async function startThrowaway(cleanup: AsyncDisposableStack, settings: Settings): Promise<Client> {
  const home = cleanup.adopt(mkdtempSync(join(tmpdir(), "muster-demo-")), (path) =>
    rmSync(path, { recursive: true, force: true }),
  );
  cleanup.defer(async () => void (await stopServers(home)));
  const servers = await startServers(home);
  const { token } = await initStore({ ...settings, ...servers });
  const local = { host: "127.0.0.1", port: 0, publicUrl: undefined, logLevel: "error", secretKey: crypto.randomUUID() };
  const runtime = cleanup.adopt(await openRuntime({ ...settings, ...servers, ...local, home }), ({ close }) => close());
  cleanup.adopt(startWorker(runtime), ({ stop }) => stop());
  const { url } = cleanup.adopt(await startApi(runtime), ({ stop }) => stop());
  return createClient({ url, token });
}

/** Runs the example day through the real flow, as of 09:00 on the nearest working day. */
export async function startDemo(): Promise<Demo> {
  const settings = readSettings();
  const date = nearestWorkingDay(localDate(toInstant(Date.now() + settings.clockOffset), settings.zone));
  const clockOffset = Date.parse(atWallTime(`${date}T09:00`, settings.zone)) - Date.now();
  const cleanup = new AsyncDisposableStack();
  try {
    showProgress("Starting a throw-away Postgres and Redis…");
    const api = await startThrowaway(cleanup, { ...settings, clockOffset, owner: EXAMPLE.members[0] });
    for (const name of EXAMPLE.members) await api("member_add", { name });
    const run = await importParts(api, exampleMovedTo(date), {});
    if (run.status !== "completed") throw new MusterError("internal", `The example's run failed: ${run.error}`);
    const { items } = await readPages((paging) => api("task_list", paging));
    const tasks = await Promise.all(items.map(({ id }) => api("task_show", { id })));
    return { api, tasks, plan: await api("plan_show", { date }), [Symbol.asyncDispose]: () => cleanup.disposeAsync() };
  } catch (error) {
    await cleanup.disposeAsync();
    throw error;
  }
}
