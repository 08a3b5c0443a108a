import { RESEARCHER } from "@muster/schema";
import { comments } from "@muster/schema/tables";
import { and, eq, sql } from "drizzle-orm";
import { anyOf, db, insertInto } from "../builder.ts";
import { column, command, exists, type Param, viewer } from "../statement.ts";

export const member = {
  insert: insertInto(comments, { returning: ["id"] }),
  delete: command((id: Param<number>) => db.delete(comments).where(eq(comments.id, id))),
  hasSaid: exists((task: Param<number>, text: Param<string>) =>
    db
      .select({ id: comments.id })
      .from(comments)
      .where(and(eq(comments.task_id, task), eq(comments.author, viewer), eq(comments.text, text))),
  ),
  /** A report quotes other signals of its owner. */
  shareExceptReports: command((task: Param<number>) =>
    db
      .update(comments)
      .set({ owner: null })
      .where(and(eq(comments.task_id, task), sql`${comments.author} is distinct from ${RESEARCHER}`)),
  ),
};

export const system = {
  moveAll: column((from: Param<number>, into: Param<number>) =>
    db.update(comments).set({ task_id: into }).where(eq(comments.task_id, from)).returning({ id: comments.id }),
  ),
  move: command((ids: Param<number[]>, into: Param<number>) =>
    db.update(comments).set({ task_id: into }).where(anyOf(comments.id, ids)),
  ),
};
