import type { Instant } from "@muster/schema";
import { receipts, type SourceRow, sources } from "@muster/schema/tables";
import { eq, lt, lte, sql } from "drizzle-orm";
import { columnsOf, db, insertInto, selectFrom } from "../builder.ts";
import { leasing } from "../lease.ts";
import type { Flag, Int, Param, Text, Time } from "../params.ts";
import { command, exists, row, rows } from "../statement.ts";

type Nullable<Value> = Param<Value | null>;

/** One of the bodies that travel end to end in a single parameter. With no digest, it is never a repeat. */
type Part = { start: number; length: number; digest: string | null; hints: object };

export const member = {
  all: rows(() => selectFrom(sources).orderBy(sources.name)),
  find: row((name: Text) => selectFrom(sources).where(eq(sources.name, name))),
  insertIfAbsent: insertInto(sources, {
    ifAbsent: true,
    returning: Object.keys(columnsOf(sources)) as (keyof SourceRow)[],
  }),
  remove: command((name: Text) => db.delete(sources).where(eq(sources.name, name))),
  /** It keeps its cursor, and its signals and deliveries follow it to its new id. */
  renew: row(
    (id: Int, sealed_secret: Nullable<string>, every_seconds: Nullable<number>, next_poll_at: Nullable<Instant>) =>
      db
        .update(sources)
        .set({
          ...{ id: sql`default`, sealed_secret, every_seconds, next_poll_at, lease: null, leased_until: null },
          ...{ failures: 0, refused: 0, last_success_at: null, last_error: null, last_error_at: null },
          status: "new",
        })
        .where(eq(sources.id, id))
        .returning(),
  ),
  failingOrUnpolled: rows((dueBefore: Time) =>
    selectFrom(sources, "name", "status")
      .where(sql`status = 'failing' or (next_poll_at < ${dueBefore} and (leased_until > now()) is not true)`)
      .orderBy(sources.name),
  ),
};

export const system = {
  ...leasing(sources, {
    key: sources.id,
    until: sources.leased_until,
    isDue: (now) => lte(sources.next_poll_at, now),
    // Long, since reading one large calendar can hold up its renewal.
    milliseconds: 30_000,
  }),
  saveCursorIfLeased: command((lease: Text, cursor: Param<unknown>) =>
    db.update(sources).set({ cursor }).where(eq(sources.lease, lease)),
  ),

  /** Stores the bodies that have no receipt yet as deliveries. False if the source is gone. */
  deliverIfNew: exists(
    (id: Int, now: Time, parts: Param<Part[]>, bytes: Param<Buffer>, alerting: Flag) => sql`
    with source as (select id, name, member, shared, ${now}::timestamptz as at from sources where id = ${id} for key share),
      parts as (select * from json_to_recordset(${parts}::json) as part (start int, length int, digest text, hints json)),
      fresh as (
        insert into receipts select digest, at from parts, source where digest is not null order by digest
        on conflict do nothing returning digest),
      stored as (
        insert into deliveries (name, bytes, hints, added_by, brought_by, shared, received_at, alerting)
        select name, substr(${bytes}::bytea, start, length), hints, member, id, shared, at, ${alerting}
        from parts, source where digest is null or digest in (select digest from fresh) order by start)
    select from source`,
  ),
  noteSuccess: command((id: Int, now: Time) =>
    db.update(sources).set({ status: "ok", last_success_at: now }).where(eq(sources.id, id)),
  ),
  noteRefusals: command((id: Int, count: Int, last_error: Text, now: Time) =>
    db
      .update(sources)
      .set({ status: "failing", refused: sql`least(refused + ${count}, 1e9)`, last_error, last_error_at: now })
      .where(eq(sources.id, id)),
  ),
  pruneReceipts: command((before: Time) => db.delete(receipts).where(lt(receipts.received_at, before))),
};
