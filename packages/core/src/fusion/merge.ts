import { redirectLink } from "@muster/agents/dependencies";
import { type TaskLink, taskKey } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { record } from "../journal/journal.ts";
import { insertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { type Linked, linkUnlessCycle } from "./links.ts";

export interface Merge {
  from: number;
  into: number;
  reason: string;
  /** A member chose the survivor. */
  by_hand?: boolean;
}

/**
 * Moves all that one task has to another, and keeps what undoing needs. The caller holds the fusion lock, and then
 * updates the survivor with `inherit`, and the tasks of the returned links.
 */
export async function mergeTask(
  context: Context,
  { from, into, reason, by_hand }: Merge,
): Promise<MergedParts & Pick<Linked, "cycles">> {
  const { sql } = context;
  const subtasks = await adoptSubtasks(context, from, into);
  const [[survivor = null], , candidates, links, comments] = await Promise.all([
    sql<TaskRow[]>`select * from tasks where id = ${into} for update`,
    sql`select from tasks where id = ${from} for update`,
    sql<(MergedParts["candidates"][number] & { owner: string | null })[]>`
      update candidates set task_id = ${into} where task_id = ${from} returning signal_id, slot, owner`,
    sql<TaskLink[]>`delete from links where task = ${from} or other = ${from} returning *`,
    sql<{ id: number }[]>`update comments set task_id = ${into} where task_id = ${from} returning id`,
    sql`update merges set survivor = ${into} where survivor = ${from}`,
  ]);
  // Last, since it takes along whatever has not been moved.
  const [task = null] = await sql<TaskRow[]>`delete from tasks where id = ${from} returning *`;
  const owner = candidates.some((candidate) => candidate.owner === null) ? null : (candidates[0]?.owner ?? null);
  // A private task adds nothing to a shared one, so only the private tasks that waited for it follow.
  const following =
    owner === null || owner === survivor?.owner
      ? links
      : links.filter((link) => link.kind === "depends" && link.other === from);
  const { added: gained, cycles } = await linkUnlessCycle(
    context,
    following.map((link) => redirectLink(link, from, into)),
  );
  const parts = {
    task,
    owner,
    candidates,
    links,
    comments: comments.map(({ id }) => id),
    subtasks,
    survivor,
    gained,
    reason,
    by_hand,
  };
  await insertRows(sql, "merges", [{ id: from, survivor: into, merged_into: into, parts }]);
  if (task) {
    await record(context, [
      { type: "task.merged", task_id: from, owner: task.owner, data: { into: taskKey(into), reason } },
    ]);
  }
  return { ...parts, cycles };
}

/** A subtask that is the survivor, or lies above it, moves up instead, so that no task is its own ancestor. */
async function adoptSubtasks({ sql }: Context, from: number, into: number): Promise<number[]> {
  const moved = await sql<{ id: number }[]>`
    with recursive above (id) as (select ${into}::int union select parent from tasks join above using (id) where parent <> ${from})
    update tasks set parent = case when id in (select id from above) then (select parent from tasks where id = ${from}) else ${into} end
    where parent = ${from} returning id`;
  return moved.map(({ id }) => id);
}
