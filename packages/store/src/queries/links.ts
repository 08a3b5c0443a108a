import type { TaskLink } from "@muster/schema";
import { candidates, links, tasks } from "@muster/schema/tables";
import { and, eq, isNotNull, or, sql } from "drizzle-orm";
import { anyOf, db, insertInto, recordset } from "../builder.ts";
import type { Ids, Int, Param } from "../params.ts";
import { column, rows } from "../statement.ts";

const depends = eq(links.kind, "depends");

export const member = {
  insertIfAbsent: insertInto(links, { ifAbsent: true, returning: ["task", "other", "kind"] }),
  delete: rows((given: Param<TaskLink[]>) =>
    db
      .delete(links)
      .where(sql`(task, other, kind) in (select task, other, kind from ${recordset(links, given)})`)
      .returning(),
  ),
  /** All dependencies that can be reached from these tasks. */
  upstreamOf: rows(
    (ids: Ids) => sql<TaskLink>`
    with recursive upstream as (
      select * from links where task = any(${ids}) and kind = 'depends'
      union select links.* from links join upstream on links.task = upstream.other where links.kind = 'depends')
    select * from upstream`,
  ),
  privatePrerequisites: column((task: Int) =>
    db
      .select({ id: tasks.id })
      .from(links)
      .innerJoin(tasks, eq(tasks.id, links.other))
      .where(and(eq(links.task, task), depends, isNotNull(tasks.owner)))
      .orderBy(tasks.id),
  ),
};

export const system = {
  deleteAllOf: rows((task: Int) =>
    db
      .delete(links)
      .where(or(eq(links.task, task), eq(links.other, task)))
      .returning(),
  ),
  dependentsOf: rows((ids: Ids) =>
    db
      .selectDistinct({ id: links.task })
      .from(links)
      .where(and(anyOf(links.other, ids), depends)),
  ),
  candidatesOfPrerequisites: rows((task: Int) =>
    db
      .select({ other: links.other, data: candidates.data })
      .from(links)
      .innerJoin(candidates, eq(candidates.task_id, links.other))
      .where(and(eq(links.task, task), depends)),
  ),
};
