// What members add around tasks: goals, approvals, and the log of what they can undo.
import { sql } from "drizzle-orm";
import { type AnyPgColumn, bigint, bigserial, index, integer, json, pgTable, serial, text } from "drizzle-orm/pg-core";
import type { ApprovalStatus } from "../approval.ts";
import type { GoalStatus, TaskLink } from "../task.ts";
import { instant, key } from "./columns.ts";

export const goals = pgTable("goals", {
  id: serial().primaryKey(),
  title: text().notNull(),
  why: text().notNull(),
  status: text().$type<GoalStatus>().notNull(),
  parent: integer().references((): AnyPgColumn => goals.id),
});
export type GoalRow = typeof goals.$inferSelect;

/** A merge leaves these rows alone and readers follow it, so an unmerge has nothing to put back. */
export const taskGoals = pgTable(
  "task_goals",
  {
    task_id: integer().primaryKey(),
    /** Null once removed, which outweighs the goals of the tasks that were merged into it. */
    goal_id: integer().references(() => goals.id),
  },
  (table) => [index("task_goals_by_goal").on(table.goal_id)],
);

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

/** One thing that a member did to a task, with what it takes to reverse it. An absent value was not set. */
export type UndoEntry =
  | { did: "set"; field: string; from?: unknown; to?: unknown }
  | { did: "link" | "unlink"; link: TaskLink }
  | { did: "goal"; from: number | null; to: number | null }
  | { did: "comment"; comment: number }
  | { did: "merge" | "unmerge"; into: number }
  | { did: "add" | "claim" };

export const undoLog = pgTable(
  "deeds",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    actor: text().notNull(),
    at: instant().notNull(),
    /** Its transaction. The deeds of one are undone together. */
    step: bigint({ mode: "number" }).notNull(),
    task_id: integer().notNull(),
    deed: json().$type<UndoEntry>().notNull(),
  },
  (table) => [index("deeds_by_actor").on(table.actor, table.at), index("deeds_by_task").on(table.task_id)],
);
export type UndoRow = typeof undoLog.$inferSelect;
