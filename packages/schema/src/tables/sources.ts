import { bigint, bigserial, boolean, index, integer, json, pgTable, serial, text, uuid } from "drizzle-orm/pg-core";
import type { Source } from "../operations/sources.ts";
import type { WebhookFormat } from "../operations/webhooks.ts";
import type { SourceTypeName } from "../source-types.ts";
import { instant, key } from "./columns.ts";
import { members } from "./team.ts";

/** A source that is replaced gets a new id, so a webhook or poll that still holds the old one can store nothing. */
export const sources = pgTable("sources", {
  id: serial().primaryKey(),
  name: text().notNull().unique(),
  type: text().$type<SourceTypeName>().notNull(),
  settings: json().$type<Record<string, string>>().notNull(),
  sealed_secret: text(),
  member: text()
    .notNull()
    .references(() => members.name),
  shared: boolean().notNull(),
  every_seconds: integer(),
  /** How far its poller has read, in that poller's own terms. */
  cursor: json(),
  /** Its first poll has come to an end. */
  imported: boolean().notNull().default(false),
  next_poll_at: instant(),
  /** Names the poll under way, which holds the source until `leased_until` by the database's clock. */
  lease: uuid(),
  leased_until: instant(),
  status: text().$type<Source["status"]>().notNull().default("new"),
  /** Polls in a row that got nowhere. */
  failures: integer().notNull().default(0),
  refused: integer().notNull().default(0),
  last_success_at: instant(),
  last_error: text(),
  last_error_at: instant(),
});
export type SourceRow = typeof sources.$inferSelect;

/** The webhook deliveries of the last few days, by which one that comes again is known. */
export const receipts = pgTable("receipts", { digest: key().primaryKey(), received_at: instant().notNull() });

export const webhooks = pgTable("webhooks", {
  name: text().primaryKey(),
  format: text().$type<WebhookFormat>().notNull(),
  host: text().notNull(),
  /** The address and the signing secret, sealed. Null after a restore, since an export has no secrets. */
  target: text(),
  types: text().array().notNull(),
  /** It is done with the journal up to here. */
  position: bigint({ mode: "number" }).notNull(),
  failures: integer().notNull().default(0),
  error: text(),
  retry_at: instant(),
  paused: boolean().notNull().default(false),
  /** Names the one job that may send, and save how far it got. */
  lease: uuid(),
  /** By the clock of the database, which all processes share. */
  leased_until: instant(),
  created_at: instant().notNull(),
});
export type WebhookRow = typeof webhooks.$inferSelect;

export const webhookAttempts = pgTable(
  "webhook_attempts",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    webhook: text()
      .notNull()
      .references(() => webhooks.name, { onDelete: "cascade" }),
    position: bigint({ mode: "number" }).notNull(),
    type: text().notNull(),
    at: instant().notNull(),
    status: integer(),
    error: text(),
    ms: integer().notNull(),
  },
  (table) => [index("webhook_attempts_by_webhook").on(table.webhook, table.id)],
);

/** The last day on which each person's plan was announced. */
export const mornings = pgTable("mornings", { member: text().primaryKey(), date: text().notNull() });
