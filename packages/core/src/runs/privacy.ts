import type { Fragment } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

/** Holds for the rows of `runs` with input that is, or once read may be, private to another than the actor. */
export function holdsOthersInput({ sql, actor }: Context): Fragment {
  return sql`(exists (select from deliveries where run_id = runs.id and not shared and added_by <> ${actor})
    or exists (select from signals where run_id = runs.id and owner <> ${actor}))`;
}

/** An error may quote whatever its stage had read, and from Fuse on that is more than the run's own input. */
export function errorAsSeen(context: Context): Fragment {
  const { sql, actor } = context;
  return sql`case
    when error is not null and failed_agent is not null and (${holdsOthersInput(context)}
      or (failed_agent not in ('ingest', 'extract') and exists (select from signals where owner <> ${actor})))
    then ${"Its cause may quote what is private to another member, so only the worker's log has it."} else error end`;
}
