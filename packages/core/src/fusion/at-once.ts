import { admit } from "@muster/agents/ingest/ingest";
import type { Signal } from "@muster/schema";
import { loadTeam } from "../members/team.ts";
import { candidatesOf, loadExtractable } from "../signals/extract.ts";
import { saveVersions } from "../signals/ingest.ts";
import type { Context } from "../store/context.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import { fuseCandidates } from "./fuse.ts";

/** The task that holds a shared signal. */
export async function taskOfSignal(
  { sql }: Context,
  signal: Pick<Signal, "source" | "id">,
): Promise<number | undefined> {
  const [placed] = await sql<{ task_id: number | null }[]>`
    select max(task_id) as task_id from candidates join signals on signals.id = signal_id
    where source = ${signal.source} and source_id = ${signal.id} and signals.owner is null`;
  return placed?.task_id ?? undefined;
}

/** Takes one signal to a ranked task within the caller's transaction, with no wait for Redis. A run then plans it. */
export async function triageAtOnce(context: Context, signal: Signal): Promise<number | undefined> {
  const { zone } = (await loadTeam(context)).settings;
  const version = admit({ signal }, { received_at: context.now, added_by: context.actor, shared: true });
  const { ids } = await saveVersions(context, [version], { zone, chunk: null });
  const rows = await loadExtractable(context, ids);
  await fuseCandidates(
    context,
    rows.flatMap((row) => candidatesOf(row, { zone })),
  );
  const id = await taskOfSignal(context, signal);
  if (id === undefined) return undefined;
  await auditTasks(context, [id]);
  await rankTasks(context, [id]);
  return id;
}
