import { type Context, transact } from "../runtime/context.ts";
import { markStale, updateTasks } from "./update.ts";

const BATCH = 500;

/** Brings up to date the tasks whose fields or score the passing of time has changed. */
export async function followClock(context: Context): Promise<void> {
  for (let more = true; more; ) {
    more = await transact(context, async (inTransaction) => {
      const { sql, now } = inTransaction;
      const due = await sql<{ id: number }[]>`select id from tasks where changes_at <= ${now} limit ${BATCH}`;
      await updateTasks(inTransaction, due);
      const rescore = await sql<{ task_id: number }[]>`
        update scores set changes_at = null
        where task_id in (select task_id from scores where changes_at <= ${now} limit ${BATCH} for update skip locked)
        returning task_id`;
      await markStale(
        inTransaction,
        rescore.map(({ task_id }) => task_id),
      );
      return due.length === BATCH || rescore.length === BATCH;
    });
  }
}
