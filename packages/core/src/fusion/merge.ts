import { redirectLink } from "@muster/agents/dependencies";
import { type TaskLink, taskKey } from "@muster/schema";
import type { MergedParts, TaskRow } from "@muster/schema/tables/tasks";
import { omit } from "es-toolkit";
import { record } from "../journal/journal.ts";
import { insertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import type { OwnFields } from "../tasks/update.ts";
import { linkUnlessCycle } from "./links.ts";

export interface Merge {
  from: number;
  into: number;
  reason: string;
}

/**
 * Moves all that one task has to another, and keeps what undoing needs. The caller holds the fusion lock, and then
 * updates the survivor with `inherit`, and the tasks of the returned links.
 */
export async function mergeTask(context: Context, { from, into, reason }: Merge): Promise<MergedParts> {
  const { sql } = context;
  const [[task = null], candidates, links, comments] = await Promise.all([
    sql<TaskRow[]>`delete from tasks where id = ${from} returning *`,
    sql<
      MergedParts["candidates"]
    >`update candidates set task_id = ${into} where task_id = ${from} returning signal_id, slot`,
    sql<TaskLink[]>`delete from links where task = ${from} or other = ${from} returning *`,
    sql<{ id: number }[]>`update comments set task_id = ${into} where task_id = ${from} returning id`,
    sql`update merges set survivor = ${into} where survivor = ${from}`,
    ...["audits", "scores", "similars"].map((table) => sql`delete from ${sql(table)} where task_id = ${from}`),
  ]);
  const parts = { task, candidates, links, comments: comments.map(({ id }) => id) };
  await linkUnlessCycle(
    context,
    links.map((link) => redirectLink(link, from, into)),
  );
  await insertRows(sql, "merges", [{ id: from, survivor: into, merged_into: into, parts }]);
  if (task) {
    await record(context, [
      { type: "task.merged", task_id: from, owner: task.owner, data: { into: taskKey(into), reason } },
    ]);
  }
  return parts;
}

/** What members set on a merged task holds for its survivor, unless they set that there too. */
export function inherit(survivor: OwnFields, merged: OwnFields): OwnFields {
  if (merged.owner !== survivor.owner) return survivor;
  const labels = { ...merged.overrides.labels, ...survivor.overrides.labels };
  return {
    ...survivor,
    overrides: { ...omit(merged.overrides, ["status"]), ...survivor.overrides, labels },
    holder: survivor.holder ?? merged.holder,
    touched_at: survivor.touched_at ?? merged.touched_at,
  };
}
