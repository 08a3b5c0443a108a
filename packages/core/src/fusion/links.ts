import { Dependencies } from "@muster/agents/dependencies";
import { isNamed, type LiftedBlocker } from "@muster/agents/fuse/blockers";
import type { Candidate, TaskLink } from "@muster/schema";
import { insertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

export interface Linked {
  added: TaskLink[];
  /** One for each link that was refused. */
  cycles: number[][];
}

/** The caller holds the fusion lock, so two links cannot race to close a cycle. */
export async function linkUnlessCycle({ sql }: Context, links: TaskLink[]): Promise<Linked> {
  const prerequisites = links.filter(({ kind }) => kind === "depends").map(({ other }) => other);
  const upstream = prerequisites.length
    ? await sql<TaskLink[]>`
        with recursive upstream as (
          select * from links where task = any(${prerequisites}) and kind = 'depends'
          union select links.* from links join upstream on links.task = upstream.other where links.kind = 'depends')
        select * from upstream`
    : [];
  const dependencies = new Dependencies(upstream);
  const cycles = links.map((link) => dependencies.addUnlessCycle(link));
  const allowed = links.filter((_, index) => !cycles[index]).map(({ task, other, kind }) => ({ task, other, kind }));
  const added = await insertRows<TaskLink>(sql, "links", allowed, sql`on conflict do nothing returning *`);
  return { added, cycles: cycles.filter((cycle) => cycle !== undefined) };
}

/** Takes back the dependencies that a tracker has, and returns them. */
export async function unlinkLifted({ sql }: Context, lifted: LiftedBlocker[]): Promise<TaskLink[]> {
  const removed: TaskLink[] = [];
  for (const { task, name } of lifted) {
    const prerequisites = await sql<{ other: number; data: Candidate }[]>`
      select other, data from links join candidates on task_id = other where task = ${task} and kind = 'depends'`;
    const named = prerequisites.filter(({ other, data }) => isNamed(name, other, data)).map(({ other }) => other);
    const links = await sql<TaskLink[]>`
      delete from links where task = ${task} and kind = 'depends' and other = any(${named}) returning *`;
    removed.push(...links);
  }
  return removed;
}
