import { bigint, integer, json, pgTable, serial, text, uuid } from "drizzle-orm/pg-core";
import type { Member, Scope, WorkingHours } from "../member.ts";
import type { TeamSettings } from "../team.ts";
import { instant } from "./columns.ts";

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
