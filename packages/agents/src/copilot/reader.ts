import { type Instant, MusterError, type Plan, type Task, type TaskSummary } from "@muster/schema";
import type { TallyField, TaskOrder } from "@muster/schema/question";
import type { Tools } from "../research/inquiry.ts";

export interface Group {
  name: string | null;
  count: number;
  /** Of those, the high and critical ones. */
  urgent: number;
}

/** Reads the tasks that a filter matches. A wrong filter is a `MusterError`. */
export interface QueueReader {
  members: string[];
  isMember(name: string): boolean;
  list(where: string, order: TaskOrder, limit: number): Promise<TaskSummary[]>;
  /** The largest group first. With no field, all tasks are one group. */
  tally(where: string, by?: TallyField): Promise<Group[]>;
}

/** All that the copilot can do with the store: read what its user may see. */
export interface StoreReader extends QueueReader, Omit<Tools, "ask"> {
  asker: string;
  now: Instant;
  ready(limit: number): Promise<TaskSummary[]>;
  /** Its rank is null once it is closed. */
  task(id: number): Promise<(Task & { rank: number | null }) | undefined>;
  /** `day` is in words, such as "tomorrow". */
  plan(member?: string, day?: string): Promise<Plan>;
}

/** The reader was asked for a wrong filter or day, or for someone who is no member. */
export function isMistake(error: unknown): error is MusterError {
  return error instanceof MusterError && ["invalid", "not_found"].includes(error.code);
}

export async function countOf(reader: QueueReader, where: string): Promise<number> {
  return (await reader.tally(where))[0]?.count ?? 0;
}
