import { present, summarize, type TaskRecord } from "@muster/agents/task-view";
import { type Task, type TaskSummary, toInstant } from "@muster/schema";
import type { Page } from "@muster/schema/operations/contract";
import type { QueueFilter, RankCursor } from "@muster/store/queries/queue";
import { isEqual, isUndefined, omitBy } from "es-toolkit";
import { z } from "zod";
import { pageFrom, readCursor } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem, byKey } from "../runtime/system.ts";
import { requireTask } from "../tasks/find.ts";
import { withGoal } from "./goals.ts";

export type ListFilter = QueueFilter & { source?: string; goal?: number };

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

export async function listTasks(
  context: Context,
  { source, goal, ...filter }: ListFilter,
  paging: Paging,
): Promise<Page<TaskSummary>> {
  const { queue } = context.store;
  if (goal !== undefined) filter.ids = (await asSystem(context).store.goals.serving([goal]))[0]?.ids ?? [];
  const page = await pageByRank(paging, async (after, limit) => {
    if (source) return queue.listFromSource(filter, after, limit, source);
    const isPlain = !after && isEqual(omitBy(filter, isUndefined), { open: true });
    return isPlain ? (await byKey(context)).store.queue.listOpen(limit) : queue.list(filter, after, limit);
  });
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
