import { runKey } from "@muster/schema";
import type { Context } from "../runtime/context.ts";

const INTERRUPTIONS_UNREMARKED = 2;

/** Runs that start one stage again and again, and have not yet used up their attempts. */
export async function restartingRuns({ sql }: Context): Promise<string[]> {
  const runs = await sql<{ id: number }[]>`
    select id from runs where status in ('queued', 'running') and mode <> 'research' and (lost_trees > 0 or exists (
      select from stages where run_id = runs.id and not done and interruptions > ${INTERRUPTIONS_UNREMARKED}))
    order by id limit 3`;
  return runs.map(
    ({ id }) => `Run ${runKey(id)} keeps starting again, and its signals wait. The worker's log has the cause.`,
  );
}
