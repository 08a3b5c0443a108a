import { HOUR, hasEnded, MusterError, type RunStatus, readInstant, runKey, toInstant } from "@muster/schema";
import type { Parsed } from "@muster/schema/operations/index";
import type { runOperations } from "@muster/schema/operations/runs";
import type { RejectRow, RunRow } from "@muster/schema/tables";
import { OWN_SIGNAL_HINT, splitUpload } from "@muster/sources";
import { RECORDS_IN_A_CHUNK } from "@muster/store/queries/deliveries";
import { chunk, omit } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { loadSettings } from "../team.ts";
import type { Part } from "./deliveries.ts";
import { cancelRun, startRun } from "./progress.ts";
import { holdsOthersInput, noSuchRun, presentRuns, showRun } from "./view.ts";

const NEWEST = 2 ** 31 - 1;
const STEPS_IN_A_SERIES = 60;

async function* partsOf({ signals = [], files = [] }: Parsed<"run_start">): AsyncGenerator<Part> {
  for (const [index, records] of chunk(signals, RECORDS_IN_A_CHUNK).entries()) {
    yield {
      name: "signals",
      bytes: Buffer.from(records.map((signal) => JSON.stringify(signal)).join("\n")),
      line: index * RECORDS_IN_A_CHUNK + 1,
      hints: { format: "muster" },
      records: records.length,
    };
  }
  const uncut = [];
  for (const { name, content, line, hints = {}, records } of files) {
    const bytes = Buffer.from(content, "base64");
    if (records === undefined) uncut.push({ name, bytes });
    else yield { name, bytes, line, hints: omit(hints, [OWN_SIGNAL_HINT]), records };
  }
  yield* splitUpload(uncut);
}

async function takeReject({ store }: Call, id: number): Promise<RejectRow> {
  const reject = await store.deliveries.findReject(id);
  if (!reject || !(await store.deliveries.removeReject(id)))
    throw new MusterError("not_found", `No item ${id} is set aside. "muster rejects" lists them.`);
  return reject;
}

/** Waits for the slices of the run that are under way, and keeps out the next. */
async function lockRun({ store }: Call, id: number, allowed: RunStatus[], rule: string): Promise<RunRow> {
  await store.locks.run(String(id));
  const run = await store.runs.lock(id);
  if (!run) throw noSuchRun(id);
  if (!allowed.includes(run.status)) throw new MusterError("conflict", `${runKey(id)} is ${run.status}. ${rule}`);
  return run;
}

export const runHandlers: Handlers<typeof runOperations> = {
  async run_start(call, input) {
    const { full, shared } = input;
    if (!input.signals && !input.files && !full)
      throw new MusterError("invalid", 'Send "signals", files, or "full": true.');
    const since = input.since && readInstant(input.since, (await loadSettings(call)).zone, "since");
    return showRun(call, await startRun(call, { parts: partsOf(input), full, since, shared }));
  },

  async run_list(call, { limit, cursor }) {
    const rows = await call.store.runs.listBefore(readNumberCursor(cursor, NEWEST), limit + 1);
    const page = pageFrom(rows, limit, ({ id }) => id);
    return { ...page, items: await presentRuns(call, page.items) };
  },

  async run_series({ store, now }, { hours }) {
    const width = (hours * HOUR) / STEPS_IN_A_SERIES;
    const since = toInstant((Math.floor(Date.parse(now) / width) + 1 - STEPS_IN_A_SERIES) * width);
    return onePage(await store.runs.series(since, now, width / 1000));
  },

  async run_show(call, { id, wait, reviews }) {
    const isOver = async (): Promise<boolean> => {
      const run = await call.store.runs.status(id);
      return !run || (hasEnded(run.status) && !(reviews && run.reviewing));
    };
    if (wait) await call.runtime.runEnded.until(isOver, wait * 1000, call.draining);
    return showRun(call, id);
  },

  async run_retry(call, { id }) {
    const run = await lockRun(call, id, ["failed", "cancelled"], "Only a failed or cancelled run can be retried.");
    // A run that nobody started may hold anyone's alerts, so anyone may get it going again.
    const isOthers = run.requested_by !== null && run.requested_by !== call.actor;
    if (isOthers && (run.status === "cancelled" || (await holdsOthersInput(call, id))))
      throw new MusterError("forbidden", `Only ${run.requested_by}, who started ${runKey(id)}, can retry it.`);
    await call.store.runs.retry(id);
    await record(call, [{ type: "run.retried", data: { run_id: runKey(id) } }]);
    return showRun(call, id);
  },

  async run_cancel(call, { id }) {
    const run = await lockRun(call, id, ["queued", "running", "failed"], "There is nothing left to cancel.");
    if (run.requested_by !== call.actor)
      throw new MusterError("forbidden", `Only the member who started ${runKey(id)} can cancel it.`);
    await cancelRun(call, run);
    return showRun(call, id);
  },

  async reject_list(call, { limit, cursor }) {
    const rows = await call.store.deliveries.rejectsBefore(readNumberCursor(cursor, NEWEST), limit + 1);
    const items = rows.map((row) => ({ ...row, run_id: runKey(row.run_id), raw: new TextDecoder().decode(row.raw) }));
    return pageFrom(items, limit, ({ id }) => id);
  },

  async reject_replay(call, { id }) {
    const { file, raw, line, hints, shared, owner } = await takeReject(call, id);
    const part = { name: file, bytes: raw, line: line ?? undefined, hints: hints ?? undefined, records: 1 };
    await record(call, [{ type: "reject.replayed", owner, data: { id } }]);
    return showRun(call, await startRun(call, { parts: [part], shared }));
  },

  async reject_discard(call, { id }) {
    const { owner } = await takeReject(call, id);
    await record(call, [{ type: "reject.discarded", owner, data: { id } }]);
    return null;
  },
};
