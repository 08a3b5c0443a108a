import { sql } from "drizzle-orm";
import { index, integer, pgTable, serial, text } from "drizzle-orm/pg-core";
import type { ApprovalStatus } from "../approval.ts";
import { instant, key } from "./columns.ts";

export const approvals = pgTable(
  "approvals",
  {
    id: serial().primaryKey(),
    kind: text().notNull(),
    title: text().notNull(),
    /** A sweep writes `expired` a little late, so readers check `expires_at` too. */
    status: text().$type<ApprovalStatus>().notNull(),
    /** The task that was named, even if it has since been merged. */
    task_id: integer(),
    requester: text().notNull(),
    /** Canonical JSON, as text: these are the bytes that were hashed. */
    payload: text().notNull(),
    payload_hash: key().notNull(),
    created_at: instant().notNull(),
    expires_at: instant(),
    decided_by: text(),
    decided_at: instant(),
    note: text(),
    consumed_at: instant(),
  },
  (table) => [
    index("approvals_pending").on(table.requester, table.payload_hash).where(sql`status = 'pending'`),
    index("approvals_by_expiry")
      .on(table.expires_at)
      .where(sql`status in ('pending', 'approved') and consumed_at is null`),
  ],
);
export type ApprovalRow = typeof approvals.$inferSelect;
