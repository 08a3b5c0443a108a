import { type AnyPgColumn, index, integer, pgTable, serial, text } from "drizzle-orm/pg-core";
import type { GoalStatus } from "../goal.ts";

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
