import { sql } from "drizzle-orm";
import { bigint, bigserial, index, integer, json, pgTable, text, uniqueIndex } from "drizzle-orm/pg-core";
import type { Interface } from "../event.ts";
import { instant } from "./columns.ts";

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
export type EventRow = typeof events.$inferSelect;
