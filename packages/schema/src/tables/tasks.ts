import { sql } from "drizzle-orm";
import {
  type AnyPgColumn,
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  serial,
  smallint,
  text,
} from "drizzle-orm/pg-core";
import type { MadeBy } from "../model.ts";
import type { Plan } from "../plan.ts";
import type { Audit, FactorScore, Overrides, Similar, TaskLink } from "../task.ts";
import type { Status, TaskKind, TaskType, Tier, Urgency } from "../vocabulary.ts";
import { instant } from "./columns.ts";

/**
 * The row goes with its task. Drizzle cannot declare when a key is checked, so the migration says it: each key to a
 * task, signal or goal is `DEFERRABLE`, for a restore. One marked "deferred" is also `INITIALLY DEFERRED`, since fusion
 * or an unmerge writes the row before its task.
 */
const taskId = () => integer().references(() => tasks.id, { onDelete: "cascade" });

export const tasks = pgTable(
  "tasks",
  {
    id: integer().primaryKey(),
    version: integer().notNull(),
    /** The member to whom it is private. */
    owner: text(),
    score: doublePrecision().notNull(),
    created_at: instant().notNull(),
    closed_at: instant(),

    // Set by members.
    overrides: json().$type<Overrides>().notNull(),
    touched_at: instant(),
    start_at: instant(),
    /** The member who added it by hand. */
    created_by: text(),
    /** The task that it was split from. Deferred. */
    parent: integer().references((): AnyPgColumn => tasks.id, { onDelete: "set null" }),
    /** What a member needs in order to be offered it, in lower case. */
    skills: text().array().notNull().default([]),

    // Its claim.
    holder: text(),
    claim_token: text(),
    claimed_at: instant(),
    /** Null for a person's claim, which does not expire. */
    lease_until: instant(),
    /** The agents that lost their claim, and have not claimed it since. */
    ousted: text().array().notNull().default([]),
    failures: integer().notNull(),

    // Derived from its candidates and overrides.
    title: text().notNull(),
    /** Null when it is the body of the lead signal. */
    description: text(),
    lead_signal: bigint({ mode: "number" }).notNull(),
    tracker: text(),
    /** Short hashes of what it is about, so that Fuse loads only the recent tasks that a text could match. */
    subjects: smallint().array(),
    /** The same of its other terms, if it has only one candidate. */
    details: smallint().array(),
    status: text().$type<Status>().notNull(),
    kind: text().$type<TaskKind>().notNull(),
    type: text().$type<TaskType>().notNull(),
    urgency: text().$type<Urgency>().notNull(),
    assignee: text(),
    due: text(),
    estimate_minutes: integer(),
    labels: text().array().notNull(),
    hidden: boolean().notNull(),
    confidence: doublePrecision().notNull(),
    tier: smallint().$type<Tier>().notNull(),
    waiting_on: text(),
    probably_done: boolean().notNull(),
    notice: text(),
    opened_at: instant().notNull(),
    heard_at: instant().notNull(),
    changes_at: instant(),
    /** Who may take it next once its `start_at` has passed: `anyone`, `people` or `@name`. Null unless it is ready. */
    offered_to: text(),
  },
  (table) => {
    const rank = [table.tier, sql`(-score)`, table.opened_at, table.id] as const;
    return [
      index("tasks_by_rank").on(...rank),
      index("tasks_by_assignee")
        .on(table.assignee, ...rank)
        .where(sql`closed_at is null`),
      // Has all that a plan needs to count them.
      index("tasks_ready")
        .on(table.assignee, table.tier, table.id, table.start_at, table.owner)
        .where(sql`closed_at is null and status = 'todo' and not probably_done and offered_to is not null`),
      index("tasks_by_heard").on(table.heard_at),
      index("hidden_tasks_by_heard").on(table.heard_at).where(sql`hidden`),
      index("tasks_by_closed").on(table.closed_at).where(sql`closed_at is not null`),
      index("tasks_by_due").on(table.due).where(sql`due is not null and closed_at is null`),
      index("tasks_by_start").on(table.start_at).where(sql`start_at is not null and closed_at is null`),
      index("tasks_by_creation").on(table.created_at, table.owner),
      index("tasks_by_change").on(table.changes_at).where(sql`changes_at is not null`),
      index("tasks_on_offer")
        .on(table.offered_to, ...rank)
        .where(sql`offered_to is not null`),
      index("tasks_by_lease").on(table.lease_until).where(sql`lease_until is not null`),
      index("tasks_by_parent").on(table.parent).where(sql`parent is not null`),
      index("tasks_in_doubt")
        .on(table.id)
        .where(sql`closed_at is null and (status = 'triage' or probably_done or failures > 0)`),
      index("tasks_under_way").on(table.id).where(sql`status = 'in_progress'`),
    ];
  },
);
export type TaskRow = typeof tasks.$inferSelect;

export const links = pgTable(
  "links",
  {
    // Both deferred.
    task: taskId().notNull(),
    other: taskId().notNull(),
    kind: text().$type<TaskLink["kind"]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.task, table.kind, table.other] }),
    index("links_by_other").on(table.other, table.kind),
  ],
);

/** All that a merged task had, so that the merge can be undone whole. */
export interface MergedParts {
  /** Null if it was merged by the fusion that made it. */
  task: TaskRow | null;
  owner: string | null;
  candidates: { signal_id: number; slot: string }[];
  links: TaskLink[];
  comments: number[];
  subtasks: number[];
  /** The survivor as it was, and the links that it gained. */
  survivor: TaskRow | null;
  gained: TaskLink[];
  reason: string;
  by_hand?: boolean;
}

/** The id of a merged task leads here, and on to its survivor. */
export const merges = pgTable(
  "merges",
  {
    id: integer().primaryKey(),
    /** Follows later merges, while `merged_into` stays. Deferred. */
    survivor: taskId().notNull(),
    merged_into: integer().notNull(),
    parts: json().$type<MergedParts>().notNull(),
  },
  (table) => [index("merges_by_survivor").on(table.survivor)],
);

export const comments = pgTable(
  "comments",
  {
    id: serial().primaryKey(),
    /** Deferred. */
    task_id: taskId().notNull(),
    /** Null for Muster's own. */
    author: text(),
    owner: text(),
    text: text().notNull(),
    at: instant().notNull(),
  },
  (table) => [index("comments_by_task").on(table.task_id)],
);

export const similars = pgTable(
  "similars",
  { task_id: taskId().primaryKey(), items: json().$type<Similar[]>().notNull() },
  (table) => [index("similars_likely").on(table.task_id).where(sql`items::text like '%"likely":true%'`)],
);

export const audits = pgTable("audits", {
  task_id: taskId().primaryKey(),
  audit: json().$type<Audit>().notNull(),
});

/** The reasons behind `tasks.score`. */
export const scores = pgTable(
  "scores",
  {
    task_id: taskId().primaryKey(),
    reasons: json().$type<string[]>().notNull(),
    factors: json().$type<FactorScore[]>().notNull(),
    scored_by: text().$type<MadeBy>().notNull().default("rules"),
    changes_at: instant(),
  },
  (table) => [index("scores_by_change").on(table.changes_at).where(sql`changes_at is not null`)],
);

export const plans = pgTable(
  "plans",
  { member: text().notNull(), date: text().notNull(), plan: json().$type<Plan>().notNull() },
  (table) => [primaryKey({ columns: [table.member, table.date] })],
);
