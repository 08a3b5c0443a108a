import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import { offersFor } from "../tasks/lease.ts";

function canStart(call: Call): Fragment {
  return call.sql`
    (start_at is null or start_at <= ${call.now}) and ${visible(call, "tasks")}
    and (skills = '{}' or skills <@ array(select lower(unnest(members.skills)) from members where name = ${call.actor}))`;
}

/** TRANSITIONAL: now in the store's `claims.ts`. A condition on `tasks`: it is ready, and the caller may take it. */
export function isReadyFor(call: Call): Fragment {
  return call.sql`offered_to = any(${offersFor(call.caller)}) and ${canStart(call)}`;
}
