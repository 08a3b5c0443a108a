import { hash } from "node:crypto";
import { briefOf, CHARACTERS_READ, SOURCES_READ, taskText } from "@muster/agents/task-text";
import type { AgentName, TaskDocument } from "@muster/schema";
import type { OpinionRow, TaskRow } from "@muster/schema/tables";
import { partition } from "es-toolkit";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";

export type StoredDocument = TaskDocument & Pick<TaskRow, "owner" | "version" | "score">;

/** Tasks as the agents read them. What is private to one member adds nothing to a shared task. */
export async function loadDocuments(context: Context, ids: number[]): Promise<StoredDocument[]> {
  const { store, runtime } = asSystem(context);
  const tasks = await store.tasks.withDependencies(ids);
  const keyOf = ({ id, version }: Pick<TaskRow, "id" | "version">): string => `${id} ${version}`;
  // Only what is committed is remembered: a transaction may be rolled back, and its version be used again.
  const isCommitted = !store.isInTransaction;
  const known = new Map(isCommitted ? [] : tasks.map((task) => [task.id, runtime.taskTexts.get(keyOf(task))]));
  const unread = tasks.map(({ id }) => id).filter((id) => known.get(id) === undefined);
  const rows = unread.length ? await store.tasks.texts(unread, SOURCES_READ, CHARACTERS_READ) : [];
  const textsOf = Map.groupBy(rows, ({ id }) => id);
  return tasks.map((task) => {
    const [sources, comments] = partition(textsOf.get(task.id) ?? [], (row) => row.candidate !== null);
    const remarks = comments.map(({ body }) => body);
    const text = known.get(task.id) ?? taskText(task, sources, remarks);
    if (isCommitted) runtime.taskTexts.set(keyOf(task), text);
    return Object.assign(task, { text });
  });
}

/** Names all that a model read of these tasks, so that an opinion no longer counts when any of it changes. */
export function fingerprint(...tasks: TaskDocument[]): string {
  return hash("sha256", JSON.stringify(tasks.map(briefOf)), "base64url");
}

export async function loadOpinions(
  context: Context,
  agent: AgentName,
  subjects: string[],
): Promise<Map<string, OpinionRow>> {
  const rows = await asSystem(context).store.scores.opinions(agent, subjects);
  return new Map(rows.map((row) => [row.subject, row]));
}

export async function saveOpinions(context: Context, rows: OpinionRow[]): Promise<void> {
  await asSystem(context).store.scores.saveOpinions(rows);
}

/** What a model said of each task that is still as it read it: null where that was of no use. */
export async function standingOpinions<Opinion>(
  context: Context,
  agent: "audit" | "rank",
  tasks: TaskDocument[],
): Promise<Map<number, Opinion | null>> {
  if (!context.runtime.settings.model) return new Map();
  const subjects = tasks.map(({ id }) => String(id));
  const stored = await loadOpinions(context, agent, subjects);
  return new Map(
    tasks.flatMap((task) => {
      const row = stored.get(String(task.id));
      return row && row.input === fingerprint(task) ? [[task.id, row.opinion as Opinion | null]] : [];
    }),
  );
}
