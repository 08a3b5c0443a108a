import { MusterError, taskKey } from "@muster/schema";
import type { Call } from "../operations/call.ts";
import { lock } from "../store/locks.ts";
import { lockTask } from "./find.ts";
import { updateTasks } from "./update.ts";

/** The team gets the task, its quotes and its comments. The rest of the mail that it came from stays private. */
export async function shareTask(call: Call, given: number): Promise<number> {
  const { sql } = call;
  await lock(sql, "fusion");
  const { id, owner } = await lockTask(call, given);
  if (owner === null) return id;
  const unseen = await sql<{ id: number }[]>`
    select id from links join tasks on id = other where task = ${id} and links.kind = 'depends' and owner is not null order by id`;
  if (unseen.length) {
    const names = unseen.map((task) => taskKey(task.id)).join(", ");
    throw new MusterError(
      "conflict",
      `${taskKey(id)} waits for the private ${names}. Share that first, or remove the link.`,
    );
  }
  await sql`update candidates set owner = null, data = (data::jsonb || '{"owner": null}')::json where task_id = ${id}`;
  await sql`update comments set owner = null where task_id = ${id}`;
  await sql`delete from similars where task_id = ${id}`;
  await sql`
    update merges set parts = jsonb_set(parts::jsonb || '{"owner": null}', '{task,owner}', 'null', false)::json
    where survivor = ${id}`;
  await updateTasks(call, [
    { id, edit: () => ({ owner: null, touched_at: call.now }), event: { type: "task.shared" } },
  ]);
  return id;
}
