import { MusterError } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { uniq } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { type Call, requirePerson } from "../operations/call.ts";
import { visible } from "../privacy.ts";
import type { Fragment } from "../store/database.ts";
import { lock } from "../store/locks.ts";
import { isCopyOf } from "../tasks/share.ts";
import { eraseFromTasks } from "./tasks.ts";
import { eraseTraces, type Forgotten } from "./traces.ts";

async function lockSignals(call: Call, { source, id }: Parsed<"forget">): Promise<Forgotten[]> {
  const { sql } = call;
  if (!source && !id) throw new MusterError("invalid", "Name a signal's id, a source, or both.");
  const signals = await sql<(Forgotten & { added_by: string | null })[]>`
    select id, source, source_id, owner, kind, title, added_by from signals
    where ${source ? sql`source = ${source}` : sql`true`} and ${id ? sql`source_id = ${id}` : sql`true`}
      and ${visible(call, "signals")}
    order by id for update`;
  const sources = uniq(signals.map((signal) => signal.source));
  if (sources.length > 1)
    throw new MusterError("invalid", `source: is needed, since "${id}" is in ${sources.join(" and ")}.`);
  if (call.caller.scope !== "admin" && signals.some(({ added_by }) => added_by !== call.actor)) {
    throw new MusterError("forbidden", "Only an admin can erase what others added.");
  }
  const ids = signals.map((signal) => signal.id);
  const copies = await sql<Forgotten[]>`
    select id, source, source_id, owner, kind, title from signals where ${isCopyOf(sql, ids)} order by id for update`;
  return [...signals, ...copies];
}

/** Items that were set aside are kept as raw bytes, under a file's name or their signal's source and id. */
async function eraseRejects(call: Call, { source, id }: Parsed<"forget">): Promise<number> {
  const { sql } = call;
  const holds = (text: string): Fragment => sql`position(convert_to(${JSON.stringify(text)}, 'utf8') in raw) > 0`;
  const ofSource = source
    ? sql`(file = ${source} or starts_with(file, ${`${source} `}) or ${holds(source)})`
    : sql`true`;
  const erased = await sql`
    delete from rejects where ${ofSource} and ${id ? holds(id) : sql`true`} and ${visible(call, "rejects")}
      and (${call.caller.scope === "admin"} or added_by = ${call.actor})`;
  return erased.count;
}

export async function forget(call: Call, which: Parsed<"forget">): Promise<Output<"forget">> {
  const { sql } = call;
  requirePerson(call, "erase signals");
  await lock(sql, "fusion");
  const signals = await lockSignals(call, which);
  const rejects = await eraseRejects(call, { ...which, source: which.source ?? signals[0]?.source });
  if (!signals.length && !rejects) {
    throw new MusterError(
      "not_found",
      'There is no such signal. "muster show" and "muster search" give sources and ids.',
    );
  }
  const ids = signals.map(({ id }) => id);
  const affected = await eraseFromTasks(call, signals);
  await sql`delete from captures where (source, source_id) in (select source, source_id from signals where id = any(${ids}::bigint[]))`;
  for (const table of ["extractions", "signal_keys"])
    await sql`delete from ${sql(table)} where signal_id = any(${ids}::bigint[])`;
  for (const table of ["signal_terms", "signals"])
    await sql`delete from ${sql(table)} where id = any(${ids}::bigint[])`;
  await eraseTraces(call, signals, affected);
  const isPrivate = signals.every(({ owner }) => owner !== null);
  await record(call, [{ type: "signal.forgotten", owner: isPrivate ? call.actor : null, data: { count: ids.length } }]);
  return { signals: ids.length, tasks_erased: affected.erased.length, tasks_changed: affected.changed.length };
}
