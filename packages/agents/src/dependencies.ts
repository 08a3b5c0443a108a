import type { TaskLink } from "@muster/schema";
import { append } from "./fuse/working-board.ts";

/** Which task waits for which. It never holds a cycle. */
export class Dependencies {
  readonly #prerequisites = new Map<number, number[]>();

  constructor(links: TaskLink[] = []) {
    for (const link of links) this.#keep(link);
  }

  /** Adds the link, or returns the cycle that it would close, from its task round to its task. */
  addUnlessCycle(link: TaskLink): number[] | undefined {
    const path = link.kind === "depends" || link.task === link.other ? this.#path(link.other, link.task) : undefined;
    if (path) return [link.task, ...path];
    this.#keep(link);
    return undefined;
  }

  #keep({ task, other, kind }: TaskLink): void {
    if (kind === "depends") append(this.#prerequisites, task, other);
  }

  #path(from: number, to: number): number[] | undefined {
    const reachedFrom = new Map<number, number | undefined>([[from, undefined]]);
    for (const task of reachedFrom.keys()) {
      for (const next of this.#prerequisites.get(task) ?? []) if (!reachedFrom.has(next)) reachedFrom.set(next, task);
    }
    if (!reachedFrom.has(to)) return undefined;
    const path: number[] = [];
    for (let task: number | undefined = to; task !== undefined; task = reachedFrom.get(task)) path.push(task);
    return path.reverse();
  }
}

/** The link as it stands once `from` has merged into `into`. */
export function redirectLink(link: TaskLink, from: number, into: number): TaskLink {
  return { ...link, task: link.task === from ? into : link.task, other: link.other === from ? into : link.other };
}
