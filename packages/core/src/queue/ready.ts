import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import { byRank } from "../tasks/find.ts";
import { offersFor } from "../tasks/lease.ts";

function canStart(call: Call): Fragment {
  return call.sql`
    (start_at is null or start_at <= ${call.now}) and ${visible(call, "tasks")}
    and (skills = '{}' or skills <@ array(select lower(unnest(members.skills)) from members where name = ${call.actor}))`;
}

/** A condition on `tasks`: it is ready, and the caller may take it. */
export function isReadyFor(call: Call): Fragment {
  return call.sql`offered_to = any(${offersFor(call.caller)}) and ${canStart(call)}`;
}

/** Selects the ids of the caller's best ready tasks, best first. Each offer is one short walk along an index. */
export function bestReady(call: Call, limit: number, condition: Fragment = call.sql`true`): Fragment {
  const { sql } = call;
  return sql`
    select id from unnest(${offersFor(call.caller)}::text[]) offer, lateral (
      select id, tier, score, opened_at from tasks where offered_to = offer and ${canStart(call)} and ${condition}
      order by ${byRank(sql)} limit ${limit}) tasks
    order by ${byRank(sql)} limit ${limit}`;
}
