import { type GoalBrief, goalKey, MusterError } from "@muster/schema";
import type { GoalRow } from "@muster/schema/tables/goals";
import type { Context } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";

export async function requireGoal({ sql }: Context, id: number): Promise<GoalRow> {
  const [goal] = await sql<GoalRow[]>`select * from goals where id = ${id}`;
  if (!goal) throw new MusterError("not_found", `There is no goal ${goalKey(id)}.`);
  return goal;
}

export function briefOf({ id, title, why, status }: GoalRow): GoalBrief {
  return { id: goalKey(id), title, why, status };
}

/** A goal and its ancestors, leaf first. */
export async function chainOf({ sql }: Context, id: number): Promise<GoalBrief[]> {
  const rows = await sql<GoalRow[]>`
    with recursive chain as (
      select *, 0 as height from goals where id = ${id}
      union all select goals.*, height + 1 from chain join goals on goals.id = chain.parent)
    select * from chain order by height`;
  return rows.map(briefOf);
}

/** Selects `(root, id)` for each of these goals, paired with itself and with each goal below it. */
export function goalTrees(sql: Sql, roots: number[]): Fragment {
  return sql`
    with recursive tree as (
      select id as root, id from goals where id = any(${roots})
      union select root, goals.id from tree join goals on goals.parent = tree.id)
    select * from tree`;
}

export function goalsUnder(sql: Sql, roots: number[]): Fragment {
  return sql`select id from (${goalTrees(sql, roots)}) tree`;
}
