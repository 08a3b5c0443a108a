import { type Candidate, taskKey } from "@muster/schema";
import { difference, isEqual, memoize, omit, sortBy } from "es-toolkit";
import { byFusionOrder, compareText } from "../order.ts";
import { type Board, indexKeys } from "./board.ts";
import { digest } from "./names.ts";
import type { Fusion, Task, WorkingBoard } from "./working-board.ts";

/** A task is derived from all its candidates whenever one comes, so endless copies would slow Fuse without end. */
export const REPEATS_KEPT = 50;

/** What a capture can bring to a task beside its words and its time. */
const STATED = [
  ...(["role", "owner", "source", "state", "type", "urgency", "urgency_from", "assignee", "due"] as const),
  ...(["labels", "estimate_minutes", "waiting_on"] as const),
];

/** Nothing answers a capture or looks one up, unless it has a key, and then it has no print. */
export function mayBeRepeat({ role, marks }: Candidate): boolean {
  return role === "capture" && marks.print !== undefined;
}

function isRepeat(a: Candidate, b: Candidate): boolean {
  const isCopy = a.signal !== b.signal && a.marks.print === b.marks.print;
  return (
    isCopy && isEqual(a.marks.references, b.marks.references) && STATED.every((field) => isEqual(a[field], b[field]))
  );
}

/** Of the captures that `candidate` repeats word for word, its task keeps the first ones and the last. */
export function thinOutRepeats(candidate: Candidate, task: Task, board: WorkingBoard): void {
  if (task.candidates.length <= REPEATS_KEPT || !mayBeRepeat(candidate)) return;
  const earlier = task.candidates.filter((other) => isRepeat(candidate, other)).sort(byFusionOrder);
  // One that began a task stays, so that its merge can be undone.
  for (const repeat of earlier.slice(REPEATS_KEPT - 2, -1).filter(({ joined }) => joined)) {
    board.remove({ candidate: repeat, task });
    board.drop(omit(repeat, ["joined"]), `It is one of many repeats of ${taskKey(task.id)}.`);
  }
}

export interface Placement {
  candidate: Candidate;
  task: number | null;
  /** Set for a repeat. Of those that share it, the first and the last can stand for all. */
  likeness?: string;
  /** For a repeat, those of its keys through which its task cannot be found already. */
  keys?: string[];
}

/** What tells two candidates apart, and yet changes neither what their task is nor what else may join it. */
const INCIDENTAL = [
  ...(["signal", "slot", "source_id", "url", "author", "at", "started", "joined"] as const),
  ...(["title", "quote", "context", "gist", "confidence", "marks"] as const),
];

const likenesses = new WeakMap<Candidate, string>();

function likenessOf(candidate: Candidate): string {
  const known = likenesses.get(candidate);
  if (known) return known;
  const distinctive = {
    ...omit(candidate, INCIDENTAL),
    ...omit(candidate.marks, ["names", "print", "finding", "same", "read_at"]),
  };
  const fields = Object.entries(distinctive).filter(([, value]) => value !== undefined);
  const likeness = digest(JSON.stringify(fields.sort(([a], [b]) => compareText(a, b))));
  likenesses.set(candidate, likeness);
  return likeness;
}

/** The first two comparisons only spare most pairs the hashing. */
function areAlike(a: Candidate, b: Candidate): boolean {
  return (
    a.marks.subject === b.marks.subject &&
    a.marks.identifiers === b.marks.identifiers &&
    likenessOf(a) === likenessOf(b)
  );
}

/** Of the repeats that one fusion brings, later candidates are compared only with the first, the newest and the last updated. */
export function collapseRepeats(candidate: Candidate, task: Task, board: WorkingBoard): void {
  // `thinOutRepeats` must see all of those.
  if (task.candidates.length <= REPEATS_KEPT || mayBeRepeat(candidate)) return;
  const alike = task.candidates.filter((other) => board.isNew(other) && areAlike(candidate, other));
  const between = sortBy(alike.slice(1, -1), ["at"]);
  for (const repeat of between.slice(0, -1)) {
    const isShared = (key: string): boolean =>
      board
        .withKey(key)
        .some((entry) => entry.task === task && entry.candidate !== repeat && areAlike(entry.candidate, repeat));
    board.collapse(repeat, indexKeys(repeat).filter(isShared));
  }
}

/** Marks the candidates that come to a large task and say what another of it says, whoever sent them and however. */
export function markRepeats({ tasks }: Board, placed: Fusion["placed"]): Placement[] {
  const held = new Map(tasks.map(({ id, candidates }) => [id, [...candidates]]));
  const keysOf = memoize(indexKeys);

  return placed.map(({ candidate, task }) => {
    if (task === null) return { candidate, task };
    const others = held.get(task) ?? [];
    const isAlike = (other: Candidate): boolean => other.signal !== candidate.signal && areAlike(candidate, other);
    const alike = others.length < REPEATS_KEPT ? [] : others.filter(isAlike);
    held.set(task, others);
    others.push(candidate);
    if (!alike.length) return { candidate, task };
    const keys = difference(keysOf(candidate), alike.flatMap(keysOf));
    return { candidate, task, likeness: likenessOf(candidate), keys };
  });
}
