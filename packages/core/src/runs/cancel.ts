import type { RunRow } from "@muster/schema/tables/runs";
import type { Context } from "../runtime/context.ts";
import { handOver, isUntriaged } from "./handover.ts";
import { endRun } from "./progress.ts";

/**
 * Stops a run where it is. Its new signals wait for a retry, or to be sent again. Another run sees through what cannot
 * wait: the tasks that it has touched, the plans that its events concern, and the signals that have replaced an earlier
 * version or that another run counts on. The caller holds the run's lock, so no slice of it is under way.
 */
export async function cancelRun(context: Context, run: RunRow): Promise<void> {
  const { sql } = context;
  // Another run may be finding them already known just now.
  await sql`select from signals where run_id = ${run.id} order by source, source_id for update`;
  const owed = await sql<{ id: number }[]>`
    select id from signals
    where run_id = ${run.id} and (kind = 'event' or ((revision > 1 or sent_twice) and ${isUntriaged(sql)}))`;
  // The edits that it had collected must not wait as an import does.
  await sql`update stale set run_id = null where run_id = ${run.id} and movable`;
  const touched = await sql`select from stale where run_id = ${run.id} limit 1`;
  if (owed.length || touched.length) {
    const next = await handOver(
      context,
      run,
      owed.map(({ id }) => id),
    );
    await sql`update stale set run_id = ${next} where run_id = ${run.id}`;
  }
  await endRun(context, run.id, { status: "cancelled", failed_agent: null, error: null });
}
