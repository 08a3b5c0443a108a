import { CHARACTERS_READ, SOURCES_READ, type SourceText, taskText } from "@muster/agents/task-text";
import { RESEARCHER, type TaskDocument } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { partition } from "es-toolkit";
import { withoutRepeats } from "../fusion/repeats.ts";
import { countsForTask, isTransaction } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { openDependents, openPrerequisites } from "./find.ts";

const COLUMNS = [
  ...(["id", "version", "owner", "score", "title", "description", "tracker", "status", "kind", "type"] as const),
  ...(["urgency", "assignee", "due", "estimate_minutes", "labels", "hidden", "confidence", "tier"] as const),
  ...(["waiting_on", "probably_done", "notice", "opened_at", "heard_at", "changes_at"] as const),
];

type Unread = Pick<TaskRow, (typeof COLUMNS)[number]> & Pick<TaskDocument, "blocked_by" | "blocks">;

export type StoredDossier = TaskDocument & Pick<TaskRow, "owner" | "version" | "score" | "tracker">;

/** Tasks as the agents read them. What is private to one member adds nothing to a shared task. */
export async function loadDossiers(context: Context, ids: number[]): Promise<StoredDossier[]> {
  const { sql, runtime } = context;
  const tasks = await sql<Unread[]>`
    select ${sql(COLUMNS)}, ${openPrerequisites(sql)} as blocked_by, ${openDependents(sql)} as blocks
    from tasks where id = any(${ids}) order by id`;
  const keyOf = ({ id, version }: Unread): string => `${id} ${version}`;
  // Only what is committed is remembered: a transaction may be rolled back, and its version be used again.
  const isCommitted = !isTransaction(sql);
  const known = new Map(isCommitted ? [] : tasks.map((task) => [task.id, runtime.taskTexts.get(keyOf(task))]));
  const read = await readTexts(
    context,
    tasks.filter(({ id }) => known.get(id) === undefined),
  );
  if (isCommitted) for (const [task, text] of read) runtime.taskTexts.set(keyOf(task), text);
  return tasks.map((task) => Object.assign(task, { text: known.get(task.id) ?? read.get(task) ?? "" }));
}

async function readTexts({ sql }: Context, tasks: Unread[]): Promise<Map<Unread, string>> {
  if (!tasks.length) return new Map();
  // Cutting counts characters, which takes long, and most bodies are short.
  const body = sql`case when octet_length(body) > ${CHARACTERS_READ} then substr(body, 1, ${CHARACTERS_READ}) else body end`;
  // Muster's own comments have no author, and a report quotes other tasks.
  const rows = await sql<({ id: number } & (SourceText | { candidate: null; body: string }))[]>`
    select id, said.* from tasks, lateral (
      (select data as candidate, case when hidden then '' else (select ${body} from signals where id = signal_id) end as body
        from ${withoutRepeats(sql, sql`tasks.id`)} candidates where ${countsForTask(sql, "candidates")}
        order by hidden, signal_id limit ${SOURCES_READ})
      union all
      (select null, text from comments
        where task_id = tasks.id and author <> ${RESEARCHER} and ${countsForTask(sql, "comments")} order by comments.id)) said
    where id = any(${tasks.map(({ id }) => id)})`;
  const saidOf = Map.groupBy(rows, ({ id }) => id);
  return new Map(
    tasks.map((task) => {
      const [sources, comments] = partition(saidOf.get(task.id) ?? [], (said) => said.candidate !== null);
      return [
        task,
        taskText(
          task,
          sources,
          comments.map((comment) => comment.body),
        ),
      ];
    }),
  );
}
