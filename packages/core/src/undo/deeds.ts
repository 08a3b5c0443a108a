import type { Deed } from "@muster/schema/tables/undo";
import type { Call } from "../operations/call.ts";
import { json } from "../store/database.ts";

/** Keeps what the caller did to a task, for `undo`. */
export async function remember({ sql, actor, now }: Call, task: number, deeds: Deed[]): Promise<void> {
  if (!deeds.length) return;
  await sql`
    insert into deeds (actor, at, step, task_id, deed)
    select ${actor}, ${now}, pg_current_xact_id()::text::bigint, ${task}, json_array_elements(${json(sql, deeds)})`;
}
