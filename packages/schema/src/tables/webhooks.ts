import { bigint, bigserial, boolean, index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { WebhookFormat } from "../operations/webhooks.ts";
import { instant } from "./columns.ts";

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
