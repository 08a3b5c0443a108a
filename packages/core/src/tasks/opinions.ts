import { hash } from "node:crypto";
import { briefOf } from "@muster/agents/model/task-brief";
import type { AgentName, TaskDocument } from "@muster/schema";
import type { OpinionRow } from "@muster/schema/tables/models";
import { upsertRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

/** Names all that a model read of these tasks, so that an opinion lapses when any of it changes. */
export function fingerprint(...tasks: TaskDocument[]): string {
  return hash("sha256", JSON.stringify(tasks.map(briefOf)), "base64url");
}

export async function loadOpinions(
  { sql }: Context,
  agent: AgentName,
  subjects: string[],
): Promise<Map<string, OpinionRow>> {
  const rows = await sql<OpinionRow[]>`select * from opinions where agent = ${agent} and subject = any(${subjects})`;
  return new Map(rows.map((row) => [row.subject, row]));
}

export function saveOpinions({ sql }: Context, rows: OpinionRow[]): Promise<void> {
  return upsertRows(sql, "opinions", ["agent", "subject"], rows);
}

/** What a model said of each task that is still as it read it: null where that was of no use. */
export async function standingOpinions<Opinion>(
  context: Context,
  agent: "audit" | "rank",
  tasks: TaskDocument[],
): Promise<Map<number, Opinion | null>> {
  if (!context.runtime.settings.model) return new Map();
  const stored = await loadOpinions(
    context,
    agent,
    tasks.map(({ id }) => String(id)),
  );
  return new Map(
    tasks.flatMap((task) => {
      const row = stored.get(String(task.id));
      return row && row.input === fingerprint(task) ? [[task.id, row.opinion as Opinion | null]] : [];
    }),
  );
}
