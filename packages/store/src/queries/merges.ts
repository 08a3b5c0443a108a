import { merges } from "@muster/schema/tables";
import { eq, sql } from "drizzle-orm";
import { anyOf, db, insertInto, selectFrom } from "../builder.ts";
import type { Ids, Int } from "../params.ts";
import { command, row, rows } from "../statement.ts";

export const member = {
  /** The `parts` of another member's private task are null. */
  find: row((id: Int) => selectFrom(merges).where(eq(merges.id, id))),
};

export const system = {
  insert: insertInto(merges),
  survivors: rows((ids: Ids) => selectFrom(merges, "id", "survivor").where(anyOf(merges.id, ids))),
  redirect: command((from: Int, into: Int) =>
    db.update(merges).set({ survivor: into }).where(eq(merges.survivor, from)),
  ),
  /** What had been merged into the task leads to it again. */
  reverse: command((id: Int, survivor: Int) => [
    db.delete(merges).where(eq(merges.id, id)),
    sql`
    with recursive within as (
      select id from merges where survivor = ${survivor} and merged_into = ${id}
      union select merges.id from merges join within on merged_into = within.id where survivor = ${survivor})
    update merges set survivor = ${id} where id in (select id from within)`,
  ]),
};
