import type { Result } from "@muster/schema";
import { json } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { updateTasks } from "../tasks/update.ts";

const ERASED: Result = {
  outcome: "FORGOTTEN",
  answer: "This report drew on a signal that has been forgotten, so it was erased. Ask again.",
  ...{ made_by: "rules", citations: [], warnings: [], critique: null, safety: null, evaluation: null },
};

/** A model may have put a quote in other words, so a report that read the signals goes whole, with its attached copy. */
export async function eraseFromReports(context: Context, signals: number[], tasks: number[]): Promise<void> {
  const { sql } = context;
  const attached = await sql<{ id: number }[]>`
    with erased as (
      update reports set inquiry = null, result = ${json(sql, ERASED)}, signal_ids = '{}', task_ids = '{}',
        question = case when task_id = any(${tasks}) then '' else question end
      where signal_ids && ${signals}::bigint[] or task_ids && ${tasks}::int[] or task_id = any(${tasks})
      returning comment_id)
    update comments set text = ${ERASED.answer} where id in (select comment_id from erased) returning task_id as id`;
  await updateTasks(context, attached);
}
