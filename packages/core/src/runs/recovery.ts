import { after, DAY, runKey } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import { type Context, transact } from "../runtime/context.ts";
import { jobIdOf, rootOf } from "../runtime/tree.ts";
import { endRun } from "./progress.ts";

const TREES_LOST_AT_MOST = 10;
const RUNS_KEPT = 10_000;
const PLANS_KEPT = 90 * DAY;

/** An unfinished run with no live job asks for a new tree, whose finished stages will skip. */
export async function resumeLostRuns(context: Context): Promise<void> {
  const { sql, runtime } = context;
  if (!runtime.dispatcher.isConnected) return;
  const runs = await sql<RunRow[]>`
    select * from runs where status in ('queued', 'running') and enqueued_at < now() - interval '3 seconds' order by id`;
  for (const run of runs) {
    const root = rootOf(run);
    const state = await runtime.dispatcher.queues[root].getJobState(jobIdOf(run, root));
    if (!["unknown", "failed", "completed"].includes(state)) continue;
    // A tree that Redis dropped or never took is no fault of the run's, however often that happens.
    const hasFailed = state === "failed";
    if (!hasFailed || run.lost_trees < TREES_LOST_AT_MOST) {
      // It may have ended since it was read.
      const lost = await sql`
        update runs set enqueued_at = null, lost_trees = lost_trees + ${Number(hasFailed)}
        where id = ${run.id} and generation = ${run.generation} and enqueued_at is not null and finished_at is null`;
      if (lost.count) runtime.log.warn({ run_id: runKey(run.id), state }, "a run has lost its jobs");
    } else {
      const error = `Its jobs were lost ${run.lost_trees} times in a row. Is a worker crashing?`;
      await transact(context, (inTransaction) =>
        endRun(inTransaction, run.id, { status: "failed", failed_agent: null, error }),
      );
    }
  }
}

export async function pruneHistory({ sql, now }: Context): Promise<void> {
  await sql`delete from runs where status = 'completed' and mode <> 'research' and id <= (select max(id) from runs) - ${RUNS_KEPT}`;
  await sql`delete from plans where date < ${after(now, -PLANS_KEPT)}`;
  await sql`delete from tokens where expires_at < ${now}`;
}
