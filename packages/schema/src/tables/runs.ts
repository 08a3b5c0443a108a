import { sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  boolean,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  serial,
  text,
} from "drizzle-orm/pg-core";
import type { Audience, Result } from "../report.ts";
import type { Counts, RunStatus } from "../run.ts";
import type { StageName } from "../vocabulary.ts";
import { bytes, instant } from "./columns.ts";
import { sources } from "./sources.ts";

export const runs = pgTable(
  "runs",
  {
    id: serial().primaryKey(),
    /** `gathered` runs take the captures, webhooks and edits that had no run. `research` has a tree of its own. */
    mode: text().$type<"incremental" | "full" | "gathered" | "research">().notNull(),
    status: text().$type<RunStatus>().notNull().default("queued"),
    /** The number of ingest-extract branches. */
    chunks: integer().notNull(),
    /** Gives way to other runs. */
    bulk: boolean().notNull(),
    /** Counts its job trees: each has job ids of its own. */
    generation: integer().notNull().default(0),
    /** Trees lost since a stage last finished. */
    lost_trees: integer().notNull().default(0),
    requested_by: text(),
    since: instant(),
    failed_agent: text().$type<StageName>(),
    error: text(),
    created_at: instant().notNull(),
    /** By the clock of the database, which all processes share. Null while it waits for a job tree. */
    enqueued_at: instant(),
    finished_at: instant(),
  },
  (table) => [index("runs_unfinished").on(table.id).where(sql`status <> 'completed'`)],
);
export type RunRow = typeof runs.$inferSelect;

const runId = () => integer().references(() => runs.id, { onDelete: "cascade" });

export const stages = pgTable(
  "stages",
  {
    run_id: runId().notNull(),
    agent: text().$type<StageName>().notNull(),
    chunk: integer().notNull(),
    done: boolean().notNull(),
    attempts: integer().notNull(),
    /** Tries that lost their connection or a deadlock, though Postgres was there. */
    interruptions: integer().notNull().default(0),
    ms: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.run_id, table.agent, table.chunk] })],
);
export type StageRow = typeof stages.$inferSelect;

/** What a stage did, in as many parts as it committed. */
export const tallies = pgTable(
  "tallies",
  {
    run_id: runId().notNull(),
    agent: text().$type<StageName>().notNull(),
    counts: json().$type<Partial<Counts>>().notNull(),
    warnings: json().$type<string[]>().notNull(),
    /** For a reader's warnings, which name a file and quote it: who brought it, unless as shared. */
    owner: text(),
    /** For those too: the sources of its signals, with which they are forgotten. */
    sources: text().array(),
  },
  (table) => [index("tallies_by_run").on(table.run_id)],
);
export type TallyRow = typeof tallies.$inferSelect;

const arrival = () => ({
  hints: json().$type<Record<string, string>>(),
  added_by: text(),
  /** Mail and direct messages in it are for the whole team. */
  shared: boolean().notNull(),
  received_at: instant().notNull(),
});

/** Lives until Ingest, in one transaction, turns it into signals and rejects. */
export const deliveries = pgTable(
  "deliveries",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    run_id: integer(),
    chunk: integer(),
    name: text().notNull(),
    line: integer(),
    bytes: bytes().notNull(),
    /** From a sender of alerts, so it is gathered before the others. */
    alerting: boolean().notNull().default(false),
    brought_by: integer().references(() => sources.id, { onDelete: "set null", onUpdate: "cascade" }),
    ...arrival(),
  },
  (table) => [index("deliveries_by_run").on(table.run_id, table.alerting.desc().nullsFirst(), table.id)],
);
export type DeliveryRow = typeof deliveries.$inferSelect;

/** Items set aside, until someone replays or discards them. */
export const rejects = pgTable(
  "rejects",
  {
    id: serial().primaryKey(),
    run_id: integer().notNull(),
    file: text().notNull(),
    line: integer(),
    cause: text().notNull(),
    raw: bytes().notNull(),
    /** That of the records which could be read beside it, if they all had one. */
    source: text(),
    /** Nobody can tell what an unreadable record holds, so it is private unless it was added as shared. */
    owner: text(),
    ...arrival(),
  },
  (table) => [index("rejects_by_run").on(table.run_id)],
);
export type RejectRow = typeof rejects.$inferSelect;

/** Tasks that need a new audit, score and plan, and the run that will see to it. */
export const stale = pgTable(
  "stale",
  {
    run_id: runId(),
    task_ids: integer().array().notNull(),
    /** No run's own work, so it goes to another if its run fails. Only once, since it may be what failed. */
    movable: boolean().notNull().default(false),
  },
  (table) => [index("stale_by_run").on(table.run_id)],
);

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
