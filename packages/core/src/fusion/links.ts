import { Dependencies } from "@muster/agents/dependencies";
import { isNamed, type LiftedBlocker } from "@muster/agents/fuse/naming";
import { MusterError, type TaskLink, taskKey } from "@muster/schema";
import type { Context, SystemContext } from "../runtime/context.ts";

export interface Linked {
  added: TaskLink[];
  /** One for each link that was refused. */
  cycles: number[][];
}

export function endsOf(links: TaskLink[]): number[] {
  return links.flatMap(({ task, other }) => [task, other]);
}

/** A caller that locks tasks must take the lock on links before it does so. */
export async function linkUnlessCycle({ store }: Context, links: TaskLink[]): Promise<Linked> {
  const prerequisites = links.filter(({ kind }) => kind === "depends").map(({ other }) => other);
  if (prerequisites.length) await store.locks.links();
  const dependencies = new Dependencies(prerequisites.length ? await store.links.upstreamOf(prerequisites) : []);
  const cycles = links.map((link) => dependencies.addUnlessCycle(link));
  const allowed = links.filter((_, index) => !cycles[index]).map(({ task, other, kind }) => ({ task, other, kind }));
  const added = await store.links.insertIfAbsent(allowed);
  return { added, cycles: cycles.filter((cycle) => cycle !== undefined) };
}

/** Takes back the dependencies that a tracker has, and returns them. */
export async function unlinkLifted({ store }: SystemContext, lifted: LiftedBlocker[]): Promise<TaskLink[]> {
  const named: TaskLink[] = [];
  for (const { task, name } of lifted) {
    for (const { other, data } of await store.links.candidatesOfPrerequisites(task)) {
      if (isNamed(name, other, data)) named.push({ task, other, kind: "depends" });
    }
  }
  return named.length ? store.links.delete(named) : [];
}

export function cycleError(tasks: number[]): MusterError {
  const cycle = tasks.map(taskKey);
  const message = `That would make a cycle: ${cycle.join(" → ")}. Remove one of its links first.`;
  return new MusterError("cycle", message, { cycle });
}
