import { type Candidate, isClosed, type TaskFields, type TaskLink } from "@muster/schema";
import { sortBy, uniqBy } from "es-toolkit";
import { Dependencies } from "./dependencies.ts";
import { deriveTask } from "./derive/derive.ts";
import type { Board } from "./fuse/board.ts";
import { append, type Fusion, finalPlacements, type Task } from "./fuse/working-board.ts";

type Underived = Pick<Task, "id" | "owner" | "overrides" | "candidates">;

export type MemoryTask = Underived & TaskFields & { lead: Candidate; blocked_by: number[]; blocks: number[] };

/** The tasks and links that some fusions, one after the other, leave in an empty store. */
export class MemoryStore {
  readonly #tasks = new Map<number, Underived>();
  readonly #links = new Map<number, TaskLink[]>();
  readonly #closed = new Set<number>();

  readonly #loose: Candidate[] = [];
  readonly #redirects: Map<number, number>;

  constructor(fusions: Fusion[]) {
    const all = <Part extends "merged" | "created" | "placed" | "statuses" | "links">(part: Part) =>
      fusions.flatMap((fusion): unknown[] => fusion[part]) as Fusion[Part];
    const survivors = new Map(all("merged").map(({ from, into }) => [from, into]));
    this.#redirects = survivors;
    const survivorOf = (id: number): number => (survivors.has(id) ? survivorOf(survivors.get(id) as number) : id);
    for (const { id, owner } of all("created")) {
      if (!survivors.has(id)) this.#tasks.set(id, { id, owner, overrides: {}, candidates: [] });
    }
    for (const { candidate, task } of finalPlacements({ placed: all("placed") })) {
      if (task !== null) this.#tasks.get(survivorOf(task))?.candidates.push(candidate);
      else this.#loose.push(candidate);
    }
    for (const { task, status } of all("statuses")) {
      const target = this.#tasks.get(task);
      if (target) target.overrides = status ? { status } : {};
    }
    const dependencies = new Dependencies();
    const links = all("links").map((link) => ({ ...link, task: survivorOf(link.task), other: survivorOf(link.other) }));
    for (const link of uniqBy(links, ({ task, other, kind }) => `${task} ${other} ${kind}`)) {
      if (link.task === link.other || dependencies.addUnlessCycle(link)) continue;
      for (const id of [link.task, link.other]) append(this.#links, id, link);
    }
  }

  /** All of it, for the next fusion. */
  board(): Board {
    const tasks = [...this.#tasks.values()].map((task) => ({ ...task, closed_at: null, apart: [] }));
    const loose = this.#loose.filter(({ role }) => role === "remark");
    return { tasks, loose, redirects: this.#redirects, mutes: [], next_id: tasks.length + this.#redirects.size + 1 };
  }

  candidates(): Candidate[] {
    return [...[...this.#tasks.values()].flatMap(({ candidates }) => candidates), ...this.#loose];
  }

  linksOf(id: number): TaskLink[] {
    return sortBy(this.#links.get(id) ?? [], [({ task, other }) => task + other, "kind", "task"]);
  }

  openDependencies(): TaskLink[] {
    return [...this.#tasks.keys()]
      .flatMap((id) => this.#waits(id, "task"))
      .filter(({ task }) => !this.#closed.has(task));
  }

  derive(context: Parameters<typeof deriveTask>[1]): MemoryTask[] {
    const fields = new Map<number, ReturnType<typeof deriveTask>>();
    // A task that closes lets those close that waited only for it, so they join the queue again.
    const queue = [...this.#tasks.values()];
    for (const task of queue) {
      const blocked = this.#waits(task.id, "task").length > 0;
      const derived = deriveTask({ ...task, blocked, held: false, touched_at: null }, context);
      fields.set(task.id, derived);
      if (!isClosed(derived.status) || this.#closed.has(task.id)) continue;
      this.#closed.add(task.id);
      queue.push(...this.#waits(task.id, "other").flatMap((link) => this.#tasks.get(link.task) ?? []));
    }
    return [...this.#tasks.values()].map((task) => ({
      ...task,
      ...(fields.get(task.id) as ReturnType<typeof deriveTask>),
      blocked_by: this.#waits(task.id, "task").map(({ other }) => other),
      blocks: this.#waits(task.id, "other").map((link) => link.task),
    }));
  }

  /** The dependencies with this task at one end and an open task at the other. */
  #waits(id: number, end: "task" | "other"): TaskLink[] {
    return this.linksOf(id).filter(
      (link) => link.kind === "depends" && link[end] === id && !this.#closed.has(link.task + link.other - id),
    );
  }
}
