import {
  bigint,
  bigserial,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  uuid,
} from "drizzle-orm/pg-core";
import type { MadeBy, ModelCall } from "../model.ts";
import type { AgentName } from "../vocabulary.ts";
import { instant, key } from "./columns.ts";
import { runs } from "./runs.ts";

const id = () => bigserial({ mode: "number" }).primaryKey();

/** Holds no words of any prompt or reply. */
export const modelCalls = pgTable(
  "model_calls",
  {
    id: id(),
    at: instant().notNull(),
    run: key(),
    agent: text().notNull(),
    prompt: text().notNull(),
    prompt_version: integer().notNull(),
    model: text().notNull(),
    outcome: text().$type<ModelCall["outcome"]>().notNull(),
    cause: text(),
    attempts: integer().notNull(),
    tokens: integer().notNull(),
    ms: integer().notNull(),
  },
  (table) => [index("model_calls_by_time").on(table.at), index("model_calls_by_run").on(table.run)],
);

export const modelReplies = pgTable("model_replies", {
  id: id(),
  key: key().notNull().unique(),
  reply: json().notNull(),
  cut_off: boolean().notNull(),
});

/** A model has a row here from a failed call until the next that it answers. */
export const modelBreakers = pgTable("model_breakers", {
  model: text().primaryKey(),
  failures: integer().notNull(),
  cause: text().notNull(),
  open_until: instant(),
});

/** The calls under way, and behind them those that wait. */
export const modelSlots = pgTable("model_slots", { id: id(), lease_until: instant().notNull() });

export const decisions = pgTable(
  "decisions",
  {
    id: id(),
    at: instant().notNull(),
    run: key(),
    agent: text().notNull(),
    /** The member to whom it is private. */
    owner: text(),
    task_ids: integer().array().notNull(),
    signal_ids: bigint({ mode: "number" }).array().notNull(),
    made_by: text().$type<MadeBy>().notNull(),
    model: text(),
    input: json(),
    output: json(),
    reasons: json().$type<string[]>().notNull(),
    confidence: doublePrecision(),
    tokens: integer().notNull(),
    ms: integer().notNull(),
  },
  (table) => [
    index("decisions_by_time").on(table.at),
    index("decisions_by_run").on(table.run),
    index("decisions_by_task").using("gin", table.task_ids),
  ],
);

/** The completed runs that a model has yet to review. */
export const reviews = pgTable("reviews", {
  run_id: integer()
    .primaryKey()
    .references(() => runs.id, { onDelete: "cascade" }),
  task_ids: integer().array().notNull(),
  steps_done: integer().notNull().default(0),
  /** At the step that it is on. */
  attempts: integer().notNull().default(0),
  retry_at: instant(),
  /** Names the job that holds it until `lease_until`, by the database's clock. */
  lease: uuid(),
  lease_until: instant(),
});
export type ReviewRow = typeof reviews.$inferSelect;

/** What a model last said of a task, a pair of tasks or a member's day. It holds while `input` does. */
export const opinions = pgTable(
  "opinions",
  {
    agent: text().$type<AgentName>().notNull(),
    subject: key().notNull(),
    input: text().notNull(),
    opinion: json(),
  },
  (table) => [primaryKey({ columns: [table.agent, table.subject] })],
);
export type OpinionRow = typeof opinions.$inferSelect;
