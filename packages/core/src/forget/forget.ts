import { identityOf } from "@muster/agents/ingest/ingest";
import { MusterError } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { uniq, uniqBy } from "es-toolkit";
import { isCopyOf } from "../edits/share.ts";
import { record } from "../journal/journal.ts";
import { lock, recordset, visible } from "../legacy-sql.ts";
import { type Call, requirePerson } from "../runtime/call.ts";
import { eraseFromDeliveries, type Unread } from "./deliveries.ts";
import { eraseRejects, type Which } from "./rejects.ts";
import { eraseFromRuns } from "./runs.ts";
import { eraseFromTasks } from "./tasks.ts";
import { eraseTraces, type Forgotten } from "./traces.ts";

type Stored = Forgotten & { added_by: string | null };

async function lockSignals(call: Call, { source, id }: Which, unread: Unread[]): Promise<Stored[]> {
  const { sql } = call;
  const signals = await sql<Stored[]>`
    select id, source, source_id, owner, kind, title, added_by from signals
    where ${source ? sql`source = ${source}` : sql`true`} and ${id ? sql`source_id = ${id}` : sql`true`}
      and ${visible(call, "signals")}
    order by id for update`;
  const sources = uniq([...signals, ...unread].map((signal) => signal.source));
  if (sources.length > 1)
    throw new MusterError("invalid", `source: is needed, since "${id}" is in ${sources.join(" and ")}.`);
  if (call.caller.scope !== "admin" && signals.some(({ added_by }) => added_by !== call.actor)) {
    throw new MusterError("forbidden", "Only an admin can erase what others added.");
  }
  const ids = signals.map((signal) => signal.id);
  const copies = await sql<Stored[]>`
    select id, source, source_id, owner, kind, title, added_by from signals where ${isCopyOf(sql, ids)} order by id for update`;
  return [...signals, ...copies];
}

export async function forget(call: Call, which: Parsed<"forget">): Promise<Output<"forget">> {
  const { sql } = call;
  requirePerson(call, "erase signals");
  if (!which.source && !which.id) throw new MusterError("invalid", "Name a signal's id, a source, or both.");
  // First, so that what a run takes from there meanwhile is found among the signals.
  const unread = await eraseFromDeliveries(call, which);
  await lock(sql, "forget");
  await lock(sql, "fusion");
  const signals = await lockSignals(call, which, unread.signals);
  const all = uniqBy([...signals, ...unread.signals], ({ source, source_id, owner }) =>
    identityOf(source, source_id, owner),
  );
  const source = which.source ?? all[0]?.source;
  const rejects = unread.rejects + (await eraseRejects(call, { ...which, source }));
  if (!all.length && !rejects) {
    throw new MusterError(
      "not_found",
      'There is no such signal. "muster show" and "muster search" give sources and ids.',
    );
  }
  const ids = signals.map(({ id }) => id);
  const affected = await eraseFromTasks(call, signals);
  const names = all.map(({ source, source_id }) => ({ source, source_id }));
  await sql`
    delete from captures where (source, source_id) in (select source, source_id from ${recordset(sql, "captures", names)})`;
  for (const table of ["extractions", "signal_keys"])
    await sql`delete from ${sql(table)} where signal_id = any(${ids}::bigint[])`;
  for (const table of ["signal_terms", "signals"])
    await sql`delete from ${sql(table)} where id = any(${ids}::bigint[])`;
  await eraseTraces(call, signals, affected);
  await eraseFromRuns(call, source, all);
  const isPrivate = all.every(({ owner }) => owner !== null);
  await record(call, [{ type: "signal.forgotten", owner: isPrivate ? call.actor : null, data: { count: all.length } }]);
  return { signals: all.length, tasks_erased: affected.erased.length, tasks_changed: affected.changed.length };
}
