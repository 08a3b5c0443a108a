import { merges } from "@muster/schema/tables";
import { eq, sql } from "drizzle-orm";
import { anyOf, db, insertInto, selectFrom } from "../builder.ts";
import { command, type Param, row, rows } from "../statement.ts";

export const member = {
  /** The `parts` of another member's private task are null. */
  find: row((id: Param<number>) => selectFrom(merges).where(eq(merges.id, id))),
};

export const system = {
  insert: insertInto(merges),
  survivors: rows((ids: Param<number[]>) => selectFrom(merges, "id", "survivor").where(anyOf(merges.id, ids))),
  redirect: command((from: Param<number>, into: Param<number>) =>
    db.update(merges).set({ survivor: into }).where(eq(merges.survivor, from)),
  ),
  /** What had been merged into the task leads to it again. */
  reverse: command((id: Param<number>, survivor: Param<number>) => [
    db.delete(merges).where(eq(merges.id, id)),
    sql`
    with recursive within as (
      select id from merges where survivor = ${survivor} and merged_into = ${id}
      union select merges.id from merges join within on merged_into = within.id where survivor = ${survivor})
    update merges set survivor = ${id} where id in (select id from within)`,
  ]),
};
