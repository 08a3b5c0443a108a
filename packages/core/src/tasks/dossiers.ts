import { CHARACTERS_READ, dossierText, SOURCES_READ, type Source } from "@muster/agents/dossier";
import type { Dossier } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { countsForTask } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import { openPrerequisites } from "./find.ts";

export type StoredDossier = Dossier & Pick<TaskRow, "owner" | "version">;

/** Tasks as the agents read them. What is private to one member adds nothing to a shared task. */
export async function loadDossiers({ sql }: Pick<Context, "sql">, ids: number[]): Promise<StoredDossier[]> {
  const rows = await sql<
    (TaskRow & Pick<Dossier, "blocked_by" | "blocks"> & { sources: Source[]; comments: string[] })[]
  >`
    select tasks.*, ${openPrerequisites(sql)} as blocked_by,
      array(
        select task from links join tasks waiting on waiting.id = task
        where other = tasks.id and links.kind = 'depends' and waiting.closed_at is null and ${countsForTask(sql, "waiting")}
        order by task) as blocks,
      array(select text from comments where task_id = tasks.id and author is not null and ${countsForTask(sql, "comments")} order by id) as comments,
      to_json(array(
        select json_build_object('candidate', data, 'body', case when hidden then '' else left(body, ${CHARACTERS_READ}) end)
        from candidates join signals on signals.id = signal_id
        where task_id = tasks.id and ${countsForTask(sql, "candidates")}
        order by hidden, signal_id limit ${SOURCES_READ})) as sources
    from tasks where id = any(${ids}) order by id`;
  return rows.map(({ sources, comments, ...task }) => ({ ...task, text: dossierText(task, sources, comments) }));
}
