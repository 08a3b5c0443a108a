import type { Due, Instant } from "./time.ts";
import type { Status, TaskKind, TaskType, Tier, Urgency } from "./vocabulary.ts";

/** What members set by hand. An absent field follows the sources; `null` means "none, whatever they say". */
export interface Overrides {
  title?: string;
  description?: string;
  status?: Status;
  kind?: TaskKind;
  type?: TaskType;
  urgency?: Urgency;
  assignee?: string | null;
  due?: Due | null;
  estimate_minutes?: number | null;
  pinned?: boolean;
  /** True for a label that was added, false for one that was removed. */
  labels?: Record<string, boolean>;
}

/** A pure function of a task's candidates, its overrides and the time. */
export interface TaskFields {
  title: string;
  status: Status;
  kind: TaskKind;
  type: TaskType;
  urgency: Urgency;
  /** A member's name, or the source's own word for someone who is no member. */
  assignee: string | null;
  due: Due | null;
  estimate_minutes: number | null;
  labels: string[];
  hidden: boolean;
  confidence: number;
  tier: Tier;
  /** Why its tracker holds it as blocked. */
  waiting_on: string | null;
  probably_done: boolean;
  /** What a reader should know of its state, such as a source that closed while another is open. */
  notice: string | null;
  opened_at: Instant;
  heard_at: Instant;
  /** When time alone will next change one of these fields. */
  changes_at: Instant | null;
}

/** A task as Audit and Rank read it. */
export interface TaskDocument extends TaskFields {
  id: number;
  /** Its description, its other sources' words and its comments. */
  text: string;
  /** Its open prerequisites. */
  blocked_by: number[];
  /** The open tasks that wait for it. */
  blocks: number[];
}

/** `depends` points at a prerequisite, `episode` at an earlier outbreak; `apart` forbids merging the pair. */
export const linkKinds = ["depends", "related", "episode", "discovered_from", "apart"] as const;

export interface TaskLink {
  task: number;
  other: number;
  kind: (typeof linkKinds)[number];
}
