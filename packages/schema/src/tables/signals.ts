import { sql } from "drizzle-orm";
import {
  bigint,
  bigserial,
  boolean,
  customType,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  serial,
  text,
  unique,
} from "drizzle-orm/pg-core";
import type { Candidate } from "../candidate.ts";
import type { History, Signal, StableId } from "../signal.ts";
import type { SignalKind, SourceState } from "../vocabulary.ts";
import { bytes, instant, key } from "./columns.ts";
import { sources } from "./sources.ts";
import { channelOfTalk, isTalk, isUnthreaded, threadOfTalk } from "./talk.ts";
import { tasks } from "./tasks.ts";

/** The row goes with its signal. */
const signalId = () => bigint({ mode: "number" }).references(() => signals.id, { onDelete: "cascade" });

/** The latest version of each thing. */
export const signals = pgTable(
  "signals",
  {
    id: bigserial({ mode: "number" }).primaryKey(),
    source: key().notNull(),
    source_id: key().notNull(),
    stable: json().$type<StableId>(),
    /** The names beside `source_id` under which it has come. */
    names: text().array(),
    /** The member to whom it is private. */
    owner: key(),
    kind: text().$type<SignalKind>().notNull(),
    title: text().notNull(),
    body: text().notNull(),
    at: instant().notNull(),
    state: text().$type<SourceState>().notNull(),
    fields: json().$type<Omit<Signal, "source" | "id" | "kind" | "title" | "body" | "at" | "state">>().notNull(),
    raw: bytes(),
    hash: text().notNull(),
    history: json().$type<History>(),
    started: instant().notNull(),
    revision: integer().notNull(),
    /** When an event's last occurrence ends, if it ever does. */
    last_end: instant(),
    /** An event that its calendar's latest export no longer has. */
    unlisted: boolean().notNull().default(false),
    added_by: text(),
    /** The source whose webhook or poll brought it, while that exists. A later version from a file keeps it. */
    brought_by: integer().references(() => sources.id, { onDelete: "set null", onUpdate: "cascade" }),
    received_at: instant().notNull(),
    /** The branch that extracts this version. */
    run_id: integer(),
    chunk: integer(),
    /** Another run found it already known, so cancelling its own must not keep it from its task. */
    sent_twice: boolean().notNull().default(false),
  },
  (table) => [
    unique("signals_identity").on(table.source, table.source_id, table.owner).nullsNotDistinct(),
    index("signals_by_stable_id").on(sql`(stable ->> 'id')`).where(sql`stable is not null`),
    index("signals_by_name").using("gin", table.names).where(sql`names is not null`),
    index("signals_unidentified")
      .on(table.source, sql`coalesce(left(fields ->> 'created', 19), '')`)
      .where(sql`stable is null and raw is not null and kind in ('issue', 'pull_request', 'alert')`),
    index("signals_by_run").on(table.run_id, table.chunk),
    index("signals_by_configured_source").on(table.brought_by).where(sql`brought_by is not null`),
    index("signals_by_owner").on(table.owner).where(sql`owner is not null`),
    index("signals_rows_by_title").on(sql`md5(title)`, table.id).where(sql`source = 'csv'`),
    index("talk_by_thread").on(threadOfTalk, table.at).where(isTalk),
    index("talk_by_channel").on(channelOfTalk, table.at).where(isUnthreaded),
    index("signals_calendar").on(table.last_end).where(sql`kind = 'event'`),
  ],
);
export type SignalRow = typeof signals.$inferSelect;

/** The latest export of each calendar that came as a file. Its name and its events' ids are kept as digests. */
export const calendars = pgTable("calendars", {
  id: serial().primaryKey(),
  added_by: text(),
  name: text().notNull(),
  exported_at: instant(),
  events: text().array().notNull(),
});

/** What Extract found, until Fuse has placed it. */
export const extractions = pgTable(
  "extractions",
  {
    run_id: integer().notNull(),
    signal_id: signalId().notNull(),
    revision: integer().notNull(),
    /** When its conversation was loaded, in microseconds. Of two readings of one version, the later has seen more. */
    read_at: bigint({ mode: "number" }).notNull().default(0),
    /** A version with many candidates has several rows, numbered from 0. */
    part: integer().notNull().default(0),
    parts: integer().notNull().default(1),
    candidates: json().$type<Candidate[]>().notNull(),
  },
  (table) => [
    primaryKey({
      columns: [table.run_id, table.signal_id, table.revision, table.read_at, table.part],
      name: "extractions_key",
    }),
    index("extractions_by_signal").on(table.signal_id),
  ],
);
export type ExtractionRow = typeof extractions.$inferSelect;

export const candidates = pgTable(
  "candidates",
  {
    signal_id: signalId().notNull(),
    slot: key().notNull(),
    /** Null if it made no task, and then `data.dropped` says why. Deferred, and it must leave a task that is deleted. */
    task_id: integer().references(() => tasks.id),
    owner: text(),
    hidden: boolean().notNull(),
    data: json().$type<Candidate>().notNull(),
    /** Set if it repeats another of its task: a hash of all that they have in common. */
    likeness: key(),
  },
  (table) => [
    primaryKey({ columns: [table.signal_id, table.slot] }),
    index("candidates_by_task").on(table.task_id, table.likeness),
    index("repeats_by_start")
      .on(table.task_id, table.likeness, sql`(data ->> 'started')`, table.signal_id)
      .where(sql`likeness is not null`),
    index("repeats_by_time")
      .on(table.task_id, table.likeness, sql`(data ->> 'at')`, table.signal_id)
      .where(sql`likeness is not null`),
  ],
);

/**
 * The names, threads and references through which Fuse finds a signal's tasks. It has no foreign key: a signal has
 * several rows, and an import would pay for a check and a second index entry with each.
 */
export const signalKeys = pgTable(
  "signal_keys",
  { key: key().notNull(), signal_id: bigint({ mode: "number" }).notNull() },
  (table) => [primaryKey({ columns: [table.key, table.signal_id] })],
);

/** Each text that was captured under a client key. */
export const captures = pgTable(
  "captures",
  {
    member: text().notNull(),
    client_key: text().notNull(),
    text_hash: text().notNull(),
    /** The signal of its latest episode. */
    source: text().notNull(),
    source_id: text().notNull(),
    severity: integer().notNull(),
    occurrences: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.member, table.client_key, table.text_hash] })],
);

export const mutes = pgTable("mutes", {
  key: text().primaryKey(),
  /** The id of the alert that has this key. */
  alert: text().notNull(),
  until: instant().notNull(),
});

const terms = customType<{ data: string }>({ dataType: () => "tsvector" });

/** Every search reads the index's list of pending entries through, so that is kept short (in kB). */
const PENDING = { gin_pending_list_limit: 1024 };

export const signalTerms = pgTable(
  "signal_terms",
  {
    id: bigint({ mode: "number" })
      .primaryKey()
      .references(() => signals.id, { onDelete: "cascade" }),
    terms: terms().notNull(),
  },
  (table) => [index("signals_by_term").using("gin", table.terms).with(PENDING)],
);

/** Only for the tasks that their signals' terms do not stand for: hidden ones, and those that members wrote on. Its key is deferred. */
export const taskTerms = pgTable(
  "task_terms",
  {
    id: integer()
      .primaryKey()
      .references(() => tasks.id, { onDelete: "cascade" }),
    terms: terms().notNull(),
  },
  (table) => [index("tasks_by_term").using("gin", table.terms).with(PENDING)],
);
