import { CHARACTERS_READ, dossierText, SOURCES_READ, type Source } from "@muster/agents/dossier";
import { type Dossier, RESEARCHER } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { countsForTask } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import { openDependents, openPrerequisites } from "./find.ts";

export type StoredDossier = Dossier & Pick<TaskRow, "owner" | "version" | "score">;

type Unread = TaskRow & Pick<Dossier, "blocked_by" | "blocks">;

/** Tasks as the agents read them. What is private to one member adds nothing to a shared task. */
export async function loadDossiers(context: Context, ids: number[]): Promise<StoredDossier[]> {
  const { sql, store } = context;
  const tasks = await sql<Unread[]>`
    select tasks.*, ${openPrerequisites(sql)} as blocked_by, ${openDependents(sql)} as blocks
    from tasks where id = any(${ids}) order by id`;
  const keyOf = ({ id, version }: Unread): string => `${id} ${version}`;
  // Only what is committed is remembered: a transaction may be rolled back, and its version be used again.
  const isCommitted = sql === store.pool;
  const known = new Map(isCommitted ? [] : tasks.map((task) => [task.id, store.taskTexts.get(keyOf(task))]));
  const read = await readTexts(
    context,
    tasks.filter(({ id }) => known.get(id) === undefined),
  );
  if (isCommitted) for (const [task, text] of read) store.taskTexts.set(keyOf(task), text);
  return tasks.map((task) => Object.assign(task, { text: known.get(task.id) ?? read.get(task) ?? "" }));
}

async function readTexts({ sql }: Context, tasks: Unread[]): Promise<Map<Unread, string>> {
  if (!tasks.length) return new Map();
  const ofTasks = sql`(select id, owner from tasks where id = any(${tasks.map(({ id }) => id)})) tasks`;
  // Cutting counts characters, which takes long, and most bodies are short.
  const body = sql`case when octet_length(body) > ${CHARACTERS_READ} then substr(body, 1, ${CHARACTERS_READ}) else body end`;
  const [sources, comments] = await Promise.all([
    sql<(Source & { id: number })[]>`
      select id, data as candidate,
        case when hidden then '' else (select ${body} from signals where id = signal_id) end as body
      from ${ofTasks}, lateral (
        select * from candidates where task_id = tasks.id and ${countsForTask(sql, "candidates")}
        order by hidden, signal_id limit ${SOURCES_READ}) first`,
    // Muster's own comments have no author, and a report quotes other tasks.
    sql<{ id: number; text: string }[]>`
      select tasks.id, text from ${ofTasks} join comments on task_id = tasks.id
      where author <> ${RESEARCHER} and ${countsForTask(sql, "comments")} order by comments.id`,
  ]);
  const [sourcesOf, commentsOf] = [Map.groupBy(sources, ({ id }) => id), Map.groupBy(comments, ({ id }) => id)];
  return new Map(
    tasks.map((task) => {
      const said = commentsOf.get(task.id)?.map(({ text }) => text);
      return [task, dossierText(task, sourcesOf.get(task.id) ?? [], said ?? [])];
    }),
  );
}
