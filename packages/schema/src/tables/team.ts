import { sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  serial,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import type { Interface } from "../run.ts";
import type { Member, Scope, TeamSettings, WorkingHours } from "../team.ts";
import { instant, key } from "./columns.ts";

/** One row. */
export const team = pgTable("team", {
  id: uuid().primaryKey().defaultRandom(),
  settings: json().$type<TeamSettings>().notNull(),
  last_task_id: integer().notNull().default(0),
  /** The candidates of signals with a lower id may have another stemmer's terms. The default is for an older store or backup. */
  restem_below: bigint({ mode: "number" }).notNull().default(Number.MAX_SAFE_INTEGER),
});

export const members = pgTable("members", {
  name: text().primaryKey(),
  position: serial(),
  kind: text().$type<Member["kind"]>().notNull(),
  aliases: text().array().notNull(),
  manager: text(),
  zone: text(),
  hours: json().$type<WorkingHours>(),
  skills: text().array().notNull(),
  tools: text().array().notNull(),
  mcp_servers: text().array().notNull(),
});

export const tokens = pgTable("tokens", {
  id: serial().primaryKey(),
  name: text().notNull(),
  member: text()
    .notNull()
    .references(() => members.name),
  scope: text().$type<Scope>().notNull(),
  /** A `sign_in` code opens nothing but can be traded, once, for a `bearer` token. */
  use: text().$type<"bearer" | "sign_in">().notNull(),
  hash: text().notNull().unique(),
  /** The tokens through which this link or session was made. It is revoked with any of them. */
  made_with: integer().array().notNull().default([]),
  created_at: instant().notNull(),
  expires_at: instant(),
  revoked_at: instant(),
});

export const idempotencyKeys = pgTable(
  "idempotency_keys",
  {
    member: text().notNull(),
    key: key().notNull(),
    fingerprint: text().notNull(),
    /** JSON with no secrets. Null only inside the transaction of the first request. */
    answer: text(),
    at: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.member, table.key] }), index("idempotency_keys_by_age").on(table.at)],
);

export const events = pgTable(
  "events",
  {
    id: bigserial({ mode: "number" }).notNull(),
    /** Given after the commit, since ids commit out of order and a reader would skip the late ones. */
    position: bigint({ mode: "number" }),
    type: text().notNull(),
    at: instant().notNull(),
    /** Null for Muster itself. */
    actor: text(),
    interface: text().$type<Interface>().notNull(),
    task_id: integer(),
    owner: text(),
    data: json().$type<Record<string, unknown>>().notNull(),
  },
  (table) => [
    uniqueIndex("events_by_position").on(table.position).where(sql`position is not null`),
    index("events_unnumbered").on(table.id).where(sql`position is null`),
    index("events_by_task").on(table.task_id, table.id).where(sql`task_id is not null`),
    index("events_granting_access").on(table.owner, table.id).where(sql`type = 'access.granted'`),
  ],
);
