import type { Context } from "./store/context.ts";
import type { Fragment, Sql } from "./store/database.ts";

/**
 * The one rule of who sees what: a row with no owner is the team's, and any other is its owner's alone. It holds for
 * signals, candidates, tasks, comments and events. With no actor, only what is shared passes.
 */
export function visible({ sql, actor }: Pick<Context, "sql" | "actor">, table: string): Fragment {
  return visibleTo(sql, table, sql`${actor}`);
}

/** Whether a row may shape `tasks`: only if all who see that task may see the row. */
export function countsForTask(sql: Sql, table: string): Fragment {
  return visibleTo(sql, table, sql`tasks.owner`);
}

/** Then whatever they ask, and are answered, may hold words that are theirs alone. */
export async function hasPrivateSignals({ sql }: Pick<Context, "sql">, member: string | null): Promise<boolean> {
  return (await sql`select from signals where owner = ${member} limit 1`).length > 0;
}

function visibleTo(sql: Sql, table: string, member: Fragment): Fragment {
  return sql`(${sql(table)}.owner is null or ${sql(table)}.owner = ${member})`;
}
