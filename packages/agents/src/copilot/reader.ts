import type { Plan, Task, TaskSummary } from "@muster/schema";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import type { Provenance, Search } from "../research/inquiry.ts";

/** All that the copilot can do with the store: read what its user may see. */
export interface StoreReader {
  /** The member or assignee whom a text names, if any. */
  personIn(text: string): Promise<string | undefined>;
  /** Open tasks, in rank order. */
  tasks(filters: TaskFilters, limit: number): Promise<TaskSummary[]>;
  ready(limit: number): Promise<TaskSummary[]>;
  blocked(limit: number): Promise<TaskSummary[]>;
  find(text: string, limit: number): Promise<TaskSummary[]>;
  /** Its rank is null once it is closed. */
  task(id: number): Promise<(Task & { rank: number | null }) | undefined>;
  plan(member?: string, daysAhead?: number): Promise<Plan>;
  /** The busiest first. */
  loads(): Promise<{ name: string; open: number; urgent: number }[]>;
  search: Search;
}

export interface Reply {
  /** Markdown. */
  text: string;
  /** The tasks that it rests on. */
  tasks: { id: string; title: string }[];
  /** The sources that it quotes. */
  provenance?: Provenance;
}
