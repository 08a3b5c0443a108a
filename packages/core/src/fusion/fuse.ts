import { liftedBlockers } from "@muster/agents/fuse/blockers";
import { indexKeys } from "@muster/agents/fuse/board";
import { fuse } from "@muster/agents/fuse/fuse";
import { markRepeats, mayBeRepeat, type Placement } from "@muster/agents/fuse/repeats";
import { finalPlacements } from "@muster/agents/fusion-queue";
import { type Candidate, isHidden } from "@muster/schema";
import type { Sql } from "../legacy-sql.ts";
import { insertRows, lock, recordset, upsertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { loadTeam } from "../team.ts";
import { loadBoard } from "./board.ts";
import { linkUnlessCycle, unlinkLifted } from "./links.ts";
import { mergeTask } from "./merge.ts";
import { TouchedTasks } from "./touched.ts";

export interface Fused {
  created: number;
  merged: number;
}

interface Options {
  /** What new tasks start with. */
  preset?: Partial<OwnFields>;
  /** These are only some of one signal's candidates. */
  isPart?: boolean;
}

/** Places candidates, given in fusion order, in tasks. Holds the fusion lock until the transaction ends. */
export async function fuseCandidates(
  context: Context,
  candidates: Candidate[],
  { preset = {}, isPart = false }: Options = {},
): Promise<Fused> {
  const { sql, now } = context;
  if (!candidates.length) return { created: 0, merged: 0 };
  const [, board, { directory }] = await Promise.all([
    lock(sql, "fusion"),
    loadBoard(context, candidates, isPart),
    loadTeam(context),
  ]);
  const fusion = fuse(candidates, board, { now, directory, isPart });
  const touched = new TouchedTasks(board, fusion);

  await Promise.all([
    savePlacements(context, markRepeats(board, finalPlacements(fusion))),
    fusion.created.length && sql`update team set last_task_id = last_task_id + ${fusion.created.length}`,
  ]);
  touched.link(await unlinkLifted(context, liftedBlockers(board, fusion)));
  const { added } = await linkUnlessCycle(context, fusion.links);
  touched.link(added);
  for (const merge of fusion.merged) touched.merge(merge, await mergeTask(context, merge));
  await touched.save(context, preset);

  const stillborn = fusion.merged.filter(({ from }) => from >= board.next_id).length;
  return { created: fusion.created.length - stillborn, merged: fusion.joined + fusion.merged.length };
}

export async function savePlacements({ sql }: Context, placed: Placement[]): Promise<void> {
  const rows = placed.map(({ candidate, task, likeness = null }) => ({
    signal_id: candidate.signal,
    slot: candidate.slot,
    task_id: task,
    owner: candidate.owner,
    hidden: isHidden(candidate.role),
    data: candidate,
    likeness,
  }));
  const keys = placed.flatMap(({ candidate, task, keys }) =>
    task === null && candidate.role !== "remark" ? [] : keyRows(candidate, keys),
  );
  const repeats = placed.flatMap(({ candidate, task }) =>
    task === null && mayBeRepeat(candidate) ? keyRows(candidate) : [],
  );
  await Promise.all([
    repeats.length && removeKeys(sql, repeats),
    upsertRows(sql, "candidates", ["signal_id", "slot"], rows),
    insertRows(sql, "signal_keys", keys, sql`on conflict do nothing`),
  ]);
}

function keyRows(candidate: Candidate, keys = indexKeys(candidate)): { key: string; signal_id: number }[] {
  return keys.map((key) => ({ key, signal_id: candidate.signal }));
}

/** For captures that have left their task, or every further repeat would look them all up. */
async function removeKeys(sql: Sql, rows: object[]): Promise<void> {
  await sql`
    delete from signal_keys where ctid = any(array(
      select (select ctid from signal_keys where (key, signal_id) = (gone.key, gone.signal_id))
      from ${recordset(sql, "signal_keys", rows)} gone))`;
}
