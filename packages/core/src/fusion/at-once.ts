import { admit } from "@muster/agents/ingest/ingest";
import type { Signal } from "@muster/schema";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { candidatesOf } from "../signals/extract.ts";
import { loadExtractable } from "../signals/extractions.ts";
import { saveVersions } from "../signals/ingest.ts";
import { auditTasks, rankTasks } from "../tasks/judge.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { loadSettings } from "../team.ts";
import { fuseCandidates } from "./fuse.ts";

/** The task that holds a shared signal. */
export async function taskOfSignal(
  { store }: Context,
  signal: Pick<Signal, "source" | "id">,
): Promise<number | undefined> {
  return (await store.candidates.taskOfSharedSignal(signal.source, signal.id)) ?? undefined;
}

/** Takes signals to their tasks within the caller's transaction, with no wait for Redis, and returns the tasks' ids. */
export async function fuseAtOnce(context: Context, signals: Signal[], preset?: Partial<OwnFields>): Promise<number[]> {
  const { zone } = await loadSettings(context);
  const arrival = { received_at: context.now, added_by: context.actor, shared: false };
  const versions = signals.map((signal) => admit({ signal }, arrival));
  const { ids } = await saveVersions(context, versions, { zone, chunk: null });
  const rows = await loadExtractable(context, ids);
  await fuseCandidates(
    context,
    rows.flatMap((row) => candidatesOf(row, { zone })),
    { preset },
  );
  return asSystem(context).store.candidates.tasksOfSignals(ids);
}

/** Takes one signal to a ranked task at once. A run then plans it. */
export async function triageAtOnce(
  context: Context,
  signal: Signal,
  preset?: Partial<OwnFields>,
): Promise<number | undefined> {
  const id = (await fuseAtOnce(context, [signal], preset)).at(-1) ?? (await taskOfSignal(context, signal));
  if (id === undefined) return undefined;
  await auditTasks(context, [id]);
  await rankTasks(context, [id]);
  return id;
}
