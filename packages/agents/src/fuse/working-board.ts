import { type Candidate, type Instant, isClosed, isHidden, type Status, type TaskLink } from "@muster/schema";
import { remove, uniqBy } from "es-toolkit";
import { closedBySource, effectiveCandidates } from "../derive/candidates.ts";
import { type Directory, foldName } from "../directory.ts";
import { type Board, type BoardTask, indexKeys } from "./board.ts";

export interface Fusion {
  /** Rows to upsert by signal and slot; the last one wins. */
  placed: { candidate: Candidate; task: number | null }[];
  created: { id: number; owner: string | null }[];
  /** Whole tasks, to be applied in order after `placed`. */
  merged: { from: number; into: number; reason: string }[];
  links: TaskLink[];
  /** Changes to the status override; null clears it. */
  statuses: { task: number; status: Status | null }[];
  /** The tasks that a candidate was taken from. */
  left: number[];
  /** How many candidates joined a task that was already there. */
  joined: number;
}

/** Where each candidate ends up, if one fusion placed it more than once. */
export function finalPlacements({ placed }: Pick<Fusion, "placed">): Fusion["placed"] {
  const bySlot = new Map(placed.map((it) => [`${it.candidate.signal} ${it.candidate.slot}`, it]));
  return [...bySlot.values()];
}

export type Task = BoardTask;

/** A candidate and the task that it is in. */
export interface Entry {
  candidate: Candidate;
  task: Task;
}

export function closedByPerson({ overrides: { status } }: Task): boolean {
  return status !== undefined && isClosed(status);
}

/** When a task closed, or null while it is open. */
export function closedAt(task: Task, now: Instant): Instant | null {
  if (task.overrides.status === undefined) return closedBySource(effectiveCandidates(task));
  return closedByPerson(task) ? (task.closed_at ?? now) : null;
}

export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** The board as one fusion changes it, and the record of those changes. The board itself is left as it was. */
export class WorkingBoard {
  /** Every entry in the order in which it was added. A removed one stays here, but has left its task's candidates. */
  readonly entries: Entry[] = [];
  readonly #tasks = new Map<number, Task>();
  readonly #entryOf = new Map<Candidate, Entry>();
  readonly #byKey = new Map<string, Entry[]>();
  readonly #bySignal = new Map<number, Entry[]>();
  /** The collapsed repeats, by task. */
  readonly #collapsed = new Map<Task, Entry[]>();
  readonly #placed = new Set<Candidate>();
  readonly #redirects: Map<number, number>;
  readonly #firstId: number;
  readonly #fusion: Fusion = { placed: [], created: [], merged: [], links: [], statuses: [], left: [], joined: 0 };

  constructor({ tasks, redirects, next_id }: Board) {
    this.#redirects = new Map(redirects);
    this.#firstId = next_id;
    for (const stored of tasks) {
      const task: Task = { ...stored, candidates: [] };
      this.#tasks.set(task.id, task);
      for (const candidate of stored.candidates) this.#add(candidate, task);
    }
  }

  task(id: number): Task | undefined {
    return this.#tasks.get(this.#survivor(id));
  }

  withKey(key: string): Entry[] {
    return [...(this.#byKey.get(key) ?? [])];
  }

  ofSignal(signal: number): Entry[] {
    return this.#bySignal.get(signal)?.filter((entry) => this.isPresent(entry)) ?? [];
  }

  isPresent(entry: Entry): boolean {
    return this.#entryOf.get(entry.candidate) === entry;
  }

  /** It was placed by this fusion, which has no later version of it. */
  isNew(candidate: Candidate): boolean {
    return this.#placed.has(candidate);
  }

  keptApart(a: Task, b: Task): boolean {
    return a.apart.some((id) => this.#survivor(id) === b.id) || b.apart.some((id) => this.#survivor(id) === a.id);
  }

  create(candidate: Candidate): Task {
    const created = { id: this.#firstId + this.#fusion.created.length, owner: candidate.owner };
    const task: Task = { ...created, overrides: {}, closed_at: null, candidates: [], apart: [] };
    this.#fusion.created.push(created);
    this.#tasks.set(task.id, task);
    this.place(candidate, task);
    return task;
  }

  join(candidate: Candidate, task: Task, reason: string): void {
    this.#fusion.joined += 1;
    this.place({ ...candidate, joined: reason }, task);
  }

  place(candidate: Candidate, task: Task): void {
    this.#fusion.placed.push({ candidate, task: task.id });
    this.#placed.add(candidate);
    this.#add(candidate, task);
  }

  drop(candidate: Candidate, reason: string): void {
    this.#fusion.placed.push({ candidate: { ...candidate, dropped: reason }, task: null });
  }

  /** Leaves a candidate in its task, where those that come after it find it only by its keys other than these. */
  collapse(candidate: Candidate, keys: string[]): void {
    const entry = this.#entryOf.get(candidate) as Entry;
    this.remove(entry, keys);
    append(this.#collapsed, entry.task, entry);
  }

  remove({ candidate, task }: Entry, keys = indexKeys(candidate)): void {
    for (const key of keys) remove(this.#byKey.get(key) ?? [], (entry) => entry.candidate === candidate);
    this.#entryOf.delete(candidate);
    task.candidates.splice(task.candidates.indexOf(candidate), 1);
  }

  /** Takes a candidate from its task, to be placed anew or dropped. */
  leave(entry: Entry): void {
    this.remove(entry);
    this.#fusion.left.push(entry.task.id);
  }

  /** The older task survives, but a private one always gives way to a shared one. */
  merge(a: Task, b: Task, reason: string): Task {
    const aSurvives = a.owner === b.owner ? a.id < b.id : a.owner === null;
    const [into, from] = aSurvives ? [a, b] : [b, a];
    for (const candidate of from.candidates) {
      const entry = this.#entryOf.get(candidate);
      if (entry) entry.task = into;
    }
    for (const entry of this.#collapsed.get(from) ?? [])
      append(this.#collapsed, into, Object.assign(entry, { task: into }));
    into.candidates = into.candidates.concat(from.candidates);
    into.apart = into.apart.concat(from.apart);

    const { status } = from.overrides;
    if (status && !isClosed(status) && !into.overrides.status && from.owner === into.owner)
      this.setStatus(into, status);
    this.#tasks.delete(from.id);
    this.#redirects.set(from.id, into.id);
    this.#fusion.merged.push({ from: from.id, into: into.id, reason });
    return into;
  }

  link(task: Task, other: Task, kind: TaskLink["kind"]): void {
    this.#fusion.links.push({ task: task.id, other: other.id, kind });
  }

  setStatus(task: Task, status: Status | null): void {
    if ((task.overrides.status ?? null) === status) return;
    task.overrides = { ...task.overrides, status: status ?? undefined };
    task.closed_at = null;
    this.#fusion.statuses.push({ task: task.id, status });
  }

  /** Links and statuses name the tasks that are left after all merges. */
  close(): Fusion {
    const links = this.#fusion.links
      .map(({ task, other, kind }) => ({ task: this.#survivor(task), other: this.#survivor(other), kind }))
      .filter(({ task, other }) => task !== other)
      .map((link) =>
        link.kind === "related" && link.task < link.other ? { ...link, task: link.other, other: link.task } : link,
      );
    const changed = new Set(this.#fusion.statuses.map(({ task }) => task).filter((id) => this.#tasks.has(id)));
    return {
      ...this.#fusion,
      links: uniqBy(links, ({ task, other, kind }) => `${task} ${other} ${kind}`),
      statuses: [...changed].map((task) => ({ task, status: this.task(task)?.overrides.status ?? null })),
    };
  }

  #survivor(id: number): number {
    const next = this.#redirects.get(id);
    return next === undefined ? id : this.#survivor(next);
  }

  #add(candidate: Candidate, task: Task): void {
    const entry = { candidate, task };
    task.candidates.push(candidate);
    this.entries.push(entry);
    this.#entryOf.set(candidate, entry);
    append(this.#bySignal, candidate.signal, entry);
    if (candidate.role !== "remark") for (const key of indexKeys(candidate)) append(this.#byKey, key, entry);
  }
}

/** What a step of fusion works with. */
export interface FuseContext {
  board: WorkingBoard;
  now: Instant;
  directory: Directory;
}

/**
 * A relation of a candidate to a task. These merge them: a `copy`, two items of the same `work`, `talk` about it, a
 * match of `text`, and a language model's `verdict`. The rest link two tasks.
 */
export interface Edge {
  kind: "copy" | "work" | "talk" | "text" | "verdict" | "related" | "needs" | "needed";
  task: Task;
  /** The task's candidate at the other end, unless the task itself was named. */
  other?: Candidate;
  reason: string;
}

/** Private text counts only for its owner. */
export function canSee(viewer: Candidate, { candidate, task }: Entry): boolean {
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
