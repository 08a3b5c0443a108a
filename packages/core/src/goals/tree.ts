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

/** Loads these goals' ancestors, and returns what makes the chain of any of them, leaf first. */
export async function chainsOf({ sql }: Context, ids: number[]): Promise<(id: number) => GoalBrief[]> {
  const rows = ids.length
    ? await sql<GoalRow[]>`
        with recursive above as (
          select * from goals where id = any(${ids})
          union select goals.* from above join goals on goals.id = above.parent)
        select * from above`
    : [];
  const goals = new Map<number | null, GoalRow>(rows.map((row) => [row.id, row]));
  return (id) => {
    const chain: GoalBrief[] = [];
    for (let goal = goals.get(id); goal; goal = goals.get(goal.parent)) chain.push(briefOf(goal));
    return chain;
  };
}

export async function chainOf(context: Context, id: number): Promise<GoalBrief[]> {
  return (await chainsOf(context, [id]))(id);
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
