import { present, summarize, type TaskRecord } from "@muster/agents/task-view";
import { type Task, type TaskSummary, toInstant } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import type { RankCursor } from "@muster/store/queries/queue";
import type { Condition } from "@muster/store/task-conditions";
import { z } from "zod";
import { pageFrom, readCursor } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { byKey } from "../runtime/system.ts";
import { requireTask } from "../tasks/find.ts";
import { withGoal } from "./goals.ts";

interface Paging {
  limit: number;
  cursor?: string;
}

const rankCursor = z.tuple([
  z.coerce.number().int().min(0).max(9),
  z.coerce.number(),
  z.iso.datetime().refine((time) => time > "0001"),
  z.coerce.number().pipe(z.int32().min(0)),
]);

/** A page of the tasks that `read` gives in rank order. */
export async function pageByRank<Row extends TaskRecord>(
  { limit, cursor }: Paging,
  read: (after: RankCursor | undefined, limit: number) => Promise<Row[]>,
): Promise<Page<Row>> {
  const rows = await read(cursor ? readCursor(cursor.split("_"), rankCursor) : undefined, limit + 1);
  return pageFrom(rows, limit, ({ tier, score, opened_at, id }) => [tier, score, opened_at, id].join("_"));
}

/** With no condition, the open tasks. */
export async function listTasks(
  context: Context,
  condition: Condition | undefined,
  paging: Paging,
): Promise<Page<TaskSummary>> {
  const page = await pageByRank(paging, async (after, limit) =>
    condition || after
      ? context.store.queue.list({ condition: condition ?? { flag: "open" }, after, limit })
      : (await byKey(context)).store.queue.listOpen(limit),
  );
  return { ...page, items: page.items.map(summarize) };
}

/** These tasks, in this order. */
export async function summarizeTasks({ store }: Context, ids: number[]): Promise<TaskSummary[]> {
  return (await store.queue.summaries(ids)).map(summarize);
}

export async function showTask(context: Context, id: number): Promise<Task> {
  const row = await context.store.queue.show(id);
  if (!row) return showTask(context, (await requireTask(context, id)).id);
  const comments = row.comments.map((comment) => ({ ...comment, at: toInstant(Date.parse(comment.at)) }));
  const task = { ...row, comments, ...(row.scoring ?? { reasons: [], factors: [], scored_by: "rules" as const }) };
  const shown = present(task, task);
  return row.usesGoals ? withGoal(context, shown) : shown;
}
