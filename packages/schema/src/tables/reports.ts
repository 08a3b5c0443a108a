import { sql } from "drizzle-orm";
import { bigint, index, integer, json, pgTable, text } from "drizzle-orm/pg-core";
import type { Audience, Result } from "../report.ts";
import { runs } from "./runs.ts";

/** One for each run of research. */
export const reports = pgTable(
  "reports",
  {
    id: integer()
      .primaryKey()
      .references(() => runs.id, { onDelete: "cascade" }),
    /** Who asked. Null for a scout task's, which is the team's. */
    owner: text(),
    question: text().notNull(),
    audience: text().$type<Audience>().notNull(),
    /** The agents' work so far, with unchecked drafts. No interface shows it, and it goes when the run ends. */
    inquiry: json(),
    result: json().$type<Result>(),
    tokens: integer().notNull().default(0),
    /** Every task and signal whose words it holds, so that they can be forgotten. */
    task_ids: integer().array().notNull().default([]),
    signal_ids: bigint({ mode: "number" }).array().notNull().default([]),

    task_id: integer(),
    /** The researcher's claim on that task, until the task is handed back. */
    claim_token: text(),
    /** The comment that attaches it. */
    comment_id: integer(),
  },
  (table) => [
    index("reports_by_owner").on(table.owner, table.id),
    index("reports_under_claim").on(table.id).where(sql`claim_token is not null`),
  ],
);
export type ReportRow = typeof reports.$inferSelect;
