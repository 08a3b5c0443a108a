import { type Candidate, type Instant, isHidden } from "@muster/schema";
import type { Directory } from "../directory.ts";
import { foldName } from "../directory.ts";
import type { Ledger, Task } from "./ledger.ts";

/** What a step of fusion works with. */
export interface Scene {
  ledger: Ledger;
  now: Instant;
  directory: Directory;
}

/**
 * What ties a candidate to a task. These make them one: a `copy`, two items of the same `work`, `talk` about it, and a
 * match of `text`. The rest link two tasks.
 */
export interface Bond {
  kind: "copy" | "work" | "talk" | "text" | "related" | "needs" | "needed";
  task: Task;
  /** The task's candidate at the other end, unless the task itself was named. */
  other?: Candidate;
  reason: string;
}

/** Private text counts only for its owner. */
export function canSee(viewer: Candidate, { candidate, task }: { candidate: Candidate; task: Task }): boolean {
  if (viewer.owner === null) return candidate.owner === task.owner;
  return candidate.owner === null || candidate.owner === viewer.owner;
}

export function isTalk({ role }: Candidate): boolean {
  return isHidden(role) || role === "capture";
}

export function samePerson(a: string | undefined, b: string | undefined, directory: Directory): boolean {
  return a !== undefined && b !== undefined && (directory(a) ?? foldName(a)) === (directory(b) ?? foldName(b));
}

export function ownersDiffer(a: Candidate, b: Candidate, directory: Directory): boolean {
  return a.assignee !== undefined && b.assignee !== undefined && !samePerson(a.assignee, b.assignee, directory);
}
