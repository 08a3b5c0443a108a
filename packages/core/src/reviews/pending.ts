import type { ReviewRow } from "@muster/schema/tables/models";
import type { Pool } from "../legacy-sql.ts";
import { LEASE, staleIn } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import type { Scope } from "./review.ts";

export type PendingReview = ReviewRow & Scope & { imported: boolean };

/** In the transaction that completes a run: leaves its signals and tasks for a model, if there is one. */
export async function requestReview({ sql, runtime }: Context, run: number): Promise<void> {
  if (!runtime.settings.model) return;
  await sql`
    insert into reviews (run_id, task_ids)
    values (${run}, ${staleIn(sql, run)}) on conflict do nothing`;
}

/** Takes a review that no living worker has. Those of imports wait for the others. */
export async function leaseReview(pool: Pool): Promise<PendingReview | undefined> {
  const [review] = await pool<PendingReview[]>`
    update reviews set lease_until = now() + ${LEASE}::interval, attempts = attempts + 1
    from runs where runs.id = run_id and run_id = (
      select run_id from reviews join runs on runs.id = run_id
      where lease_until is null or lease_until < now() order by bulk, run_id limit 1 for update of reviews skip locked)
    returning reviews.*, run_id as run, since, mode <> 'gathered' as imported`;
  return review;
}

/** Hands a review back with its attempt unspent. */
export async function releaseReview(pool: Pool, run: number): Promise<void> {
  await pool`update reviews set lease_until = null, attempts = attempts - 1 where run_id = ${run}`;
}

/** Tasks that it changed and did not get to judge again go to the next run. */
export async function endReview({ sql, store, runtime }: Context, run: number): Promise<void> {
  await sql`update stale set run_id = null where run_id = ${run}`;
  await sql`delete from reviews where run_id = ${run}`;
  await runtime.runEnded.notify(store);
}
