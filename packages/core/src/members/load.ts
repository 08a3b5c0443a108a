import { overloadedMembers } from "@muster/agents/rank/overload";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

export interface Load {
  open: number;
  urgent: number;
  held: number;
  /** Failed attempts in a row, summed over these tasks. */
  failures: number;
}

/** The open tasks of the members whom `names` selects, as far as the actor may see them. */
export async function loadsOf(context: Context, names: Fragment): Promise<Map<string, Load>> {
  const rows = await context.sql<(Load & { name: string })[]>`
    select name, load.* from members, lateral (
      select count(*) as open, count(holder) as held, count(*) filter (where urgency in ('high', 'critical')) as urgent,
        coalesce(sum(failures), 0) as failures
      from (
        select holder, urgency, failures, owner from tasks where assignee = name and holder is null and closed_at is null
        union all select holder, urgency, failures, owner from tasks where status = 'in_progress' and holder = name) tasks
      where ${visible(context, "tasks")}) load
    where name in (${names})`;
  return new Map(rows.map(({ name, ...load }) => [name, load]));
}

/** For the members to whom an urgent one of these tasks is assigned. */
export async function overloadWarnings(context: Context, taskIds: number[]): Promise<string[]> {
  const names = context.sql`select assignee from tasks where id = any(${taskIds}) and urgency in ('high', 'critical')`;
  const loads = await loadsOf(context, names);
  return overloadedMembers([...loads].map(([name, { urgent }]) => [name, urgent])).map(({ warning }) => warning);
}
