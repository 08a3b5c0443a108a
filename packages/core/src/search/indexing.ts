import type { Signal } from "@muster/schema";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { upsertRows } from "../store/bulk.ts";
import type { Context } from "../store/context.ts";
import { mapInTurns } from "../turns.ts";
import { termsOf } from "./terms.ts";

export async function indexSignals(
  { sql }: Pick<Context, "sql">,
  signals: { id: number; signal: Signal }[],
): Promise<void> {
  const rows = await mapInTurns(
    signals.filter(({ signal }) => signal.kind !== "event"),
    ({ id, signal: { id: first, name = "", keys = [], title, labels = [], body, capture } }) => ({
      id,
      terms: termsOf([capture ? "" : first, name, ...keys, title, ...labels, body].join("\n")),
    }),
  );
  await upsertRows(sql, "signal_terms", ["id"], rows);
}

export interface Worded {
  task: Pick<TaskRow, "id" | "title" | "description" | "labels" | "hidden" | "overrides">;
  comments: string[];
}

/** Most tasks say nothing that their signals do not, and cost the index nothing. */
function hasOwnWords({ task: { hidden, overrides }, comments }: Worded): boolean {
  return hidden || comments.length > 0 || Boolean(overrides.title ?? overrides.description ?? overrides.labels);
}

export async function indexTasks({ sql }: Pick<Context, "sql">, tasks: Worded[], known: number[]): Promise<void> {
  const rows = tasks.filter(hasOwnWords).map(({ task: { id, title, labels, description }, comments }) => ({
    id,
    terms: termsOf([title, ...labels, description, ...comments].join("\n")),
  }));
  const wordless = known.filter((id) => !rows.some((row) => row.id === id));
  await Promise.all([
    upsertRows(sql, "task_terms", ["id"], rows),
    wordless.length && sql`delete from task_terms where id = any(${wordless})`,
  ]);
}
