import type { TaskRow } from "@muster/schema/tables/tasks";
import type { Call } from "../operations/call.ts";
import type { Context } from "../store/context.ts";
import { remember } from "../undo/deeds.ts";

/** With no actor, it is Muster's own. The caller then updates the task, which indexes and rescores it. */
export async function addComment({ sql, actor, now }: Context, { id, owner }: TaskRow, text: string): Promise<number> {
  const [comment] = await sql<[{ id: number }]>`
    insert into comments ${sql({ task_id: id, author: actor, owner, text, at: now })} returning id`;
  return comment.id;
}

export async function commentOn(call: Call, task: TaskRow, text: string): Promise<void> {
  await remember(call, task.id, [{ did: "comment", comment: await addComment(call, task, text) }]);
}

export async function hasSaid({ sql, actor }: Call, { id }: TaskRow, text: string): Promise<boolean> {
  return (await sql`select from comments where task_id = ${id} and author = ${actor} and text = ${text}`).length > 0;
}
