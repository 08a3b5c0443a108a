import { RESEARCHER } from "@muster/schema";
import { comments } from "@muster/schema/tables";
import { and, eq, sql } from "drizzle-orm";
import { anyOf, db, insertInto, selectFrom } from "../builder.ts";
import type { Ids, Int, Text } from "../params.ts";
import { column, command, exists, viewer } from "../statement.ts";

export const member = {
  insert: insertInto(comments, { returning: ["id"] }),
  delete: command((id: Int) => db.delete(comments).where(eq(comments.id, id))),
  hasSaid: exists((task: Int, text: Text) =>
    selectFrom(comments, "id").where(
      and(eq(comments.task_id, task), eq(comments.author, viewer), eq(comments.text, text)),
    ),
  ),
  /** A report quotes other signals of its owner. */
  shareExceptReports: command((task: Int) =>
    db
      .update(comments)
      .set({ owner: null })
      .where(and(eq(comments.task_id, task), sql`${comments.author} is distinct from ${RESEARCHER}`)),
  ),
};

export const system = {
  moveAll: column((from: Int, into: Int) =>
    db.update(comments).set({ task_id: into }).where(eq(comments.task_id, from)).returning({ id: comments.id }),
  ),
  move: command((ids: Ids, into: Int) => db.update(comments).set({ task_id: into }).where(anyOf(comments.id, ids))),
};
