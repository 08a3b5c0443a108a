import type { Instant } from "@muster/schema";
import { candidates, captures, deliveries, mutes, signals, tasks } from "@muster/schema/tables";
import { and, eq, isNull, or, sql } from "drizzle-orm";
import { anyOf, db, selectFrom, upsertInto } from "../builder.ts";
import type { Int, Text, Texts, Time } from "../params.ts";
import { column, command, one, rows, viewer } from "../statement.ts";
import { selectData } from "./candidates.ts";
import { signalColumns } from "./signals.ts";
import { withBlockers } from "./tasks.ts";

const isCapture = (key: Text, hash: Text) => and(eq(captures.client_key, key), eq(captures.text_hash, hash));
const isSharedUnder = (key: Text) => sql`
  (source, source_id) in (select source, source_id from captures where client_key = ${key}) and signals.owner is null`;

export const member = {
  /** Locks the row of this key and text, so copies that are sent at once take turns. */
  count: command((client_key: Text, text_hash: Text, source: Text, source_id: Text, severity: Int) =>
    db
      .insert(captures)
      .values({ member: viewer, client_key, text_hash, source, source_id, severity, occurrences: 1 })
      .onConflictDoUpdate({
        target: [captures.member, captures.client_key, captures.text_hash],
        set: { occurrences: sql`${captures.occurrences} + 1` },
      }),
  ),
  find: one((key: Text, hash: Text) => selectFrom(captures).where(isCapture(key, hash))),
  setLatest: command((key: Text, hash: Text, source: Text, source_id: Text, severity: Int) =>
    db
      .update(captures)
      .set({ source, source_id, severity })
      .where(and(eq(captures.member, viewer), isCapture(key, hash))),
  ),
  lockUnder: command(
    (key: Text) =>
      sql`select from captures where member = ${viewer} and client_key = ${key} order by text_hash for update`,
  ),
  /** The deliveries with this hint that hold a signal under the key. */
  waitingUnder: column((key: Text, hint: Text) =>
    selectFrom(deliveries, "bytes").where(sql`hints ->> ${hint}::text is not null and exists (
        select from captures where client_key = ${key} and position(convert_to(source_id, 'utf8') in bytes) > 0)`),
  ),
  signalsUnder: rows((key: Text) => db.select(signalColumns).from(signals).where(isSharedUnder(key))),
  tasksUnder: rows((key: Text) =>
    withBlockers(
      sql`id in (select task_id from signals join candidates on signal_id = signals.id where ${isSharedUnder(key)})`,
    ).orderBy(tasks.id),
  ),

  sharedCandidatesOf: column((task: Int) => selectData(eq(candidates.task_id, task), isNull(candidates.owner))),
  mutes: rows(
    (now: Time) => sql<{ alert: string; until: Instant }>`
    select alert, max(until) as until from mutes where until > ${now} group by alert order by 2, 1`,
  ),
  mute: upsertInto(mutes, "key"),
  endMutes: command((alert: Text, keys: Texts, until: Time) =>
    db
      .update(mutes)
      .set({ until })
      .where(or(eq(mutes.alert, alert), anyOf(mutes.key, keys))),
  ),
};

export const system = {};
