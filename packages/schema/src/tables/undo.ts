import { bigint, bigserial, index, integer, json, pgTable, text } from "drizzle-orm/pg-core";
import type { TaskLink } from "../derived.ts";
import { instant } from "./columns.ts";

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
