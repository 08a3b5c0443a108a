import type { Due, Instant } from "./time.ts";
import type { SignalKind, SourceState, TaskType, Urgency } from "./vocabulary.ts";

/**
 * Explicit: `item` (an issue, pull request or alert), `review`, `capture`.
 * Hidden in prose: `request` (or commitment), `report` (of a fault), and `remark`, which asks for nothing and so
 * may join a task but never starts one.
 */
export type Role = "item" | "review" | "capture" | "request" | "report" | "remark";

export function isHidden(role: Role): boolean {
  return role === "request" || role === "report" || role === "remark";
}

/** A piece of work that Extract found in a signal. */
export interface Finding {
  /** Tells it from the others in its signal, and stays the same across that signal's versions. */
  slot: string;
  role: Role;
  title: string;
  type: TaskType;
  urgency: Urgency;
  /** `source` beats `words`, which fade when things go quiet. */
  urgency_from: "source" | "words" | "default";
  state: SourceState;
  /** Where a task made of this finding alone starts. */
  starts_in: "triage" | "backlog" | "todo";
  confidence: number;
  /** Word for word from the signal's title or body. */
  quote: string;
  /** For a hidden finding, the passage around the quote. An explicit one has its signal's body. */
  context?: string;
  assignee?: string;
  due?: Due;
  /** Says "done" or "never mind" about its thread. */
  settles?: boolean;
  /** Why it must make no task. */
  dropped?: string;
  /** Dropped for its age alone. */
  too_old?: boolean;
}

/** What Fuse matches on, worked out once and outside the fusion lock. */
export interface Marks {
  keys: string[];
}

/** A finding with all that Fuse and a task need to know of its signal. */
export interface Candidate extends Finding {
  /** The signal's number in the store. */
  signal: number;
  source: string;
  source_id: string;
  kind: SignalKind;
  at: Instant;
  /** When this episode began: the item was opened or reopened, the alert started, the message was sent. */
  started: Instant;
  /** The member to whom it is private. */
  owner: string | null;
  author?: string;
  url?: string;
  labels?: string[];
  estimate_minutes?: number;
  waiting_on?: string;
  marks: Marks;
  /** Why it is part of its task, in words. */
  joined?: string;
}
