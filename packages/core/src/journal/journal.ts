import { type JournalEvent, runKey, taskKey } from "@muster/schema";
import { retryOnDeadlock } from "@muster/store/faults";
import type { Context, SystemContext } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";

export interface NewEvent {
  type: string;
  task_id?: number;
  /** The member to whom it is private. */
  owner?: string | null;
  data?: Record<string, unknown>;
}

/** Journals what the context's transaction did. */
export async function record({ store, now, actor, via, run }: Context, events: NewEvent[]): Promise<void> {
  const origin = run && { run_id: runKey(run.id), ...(run.imported && { imported: true }) };
  const rows = events.map(({ type, task_id = null, owner = null, data }) => ({
    type,
    at: now,
    actor,
    interface: via,
    task_id,
    owner,
    data: { ...data, ...origin },
  }));
  await store.events.insert(rows);
}

/** Gives committed events their positions, and returns the last. Whoever reads by position calls this first. */
export async function numberEvents(context: Context): Promise<number> {
  const { events } = asSystem(context).store;
  const state = await events.head();
  return (state.waiting ? await retryOnDeadlock(() => events.number()) : state).head;
}

/** The last position, and the tasks that the journal tells of after `position`: with none given, all tasks. */
export function tasksChangedAfter(
  { store: { events } }: SystemContext,
  position?: number,
): Promise<{ head: number; ids: number[] }> {
  return retryOnDeadlock(() =>
    position === undefined ? events.numberAndListTasks() : events.numberAndListTasksAfter(position),
  );
}

interface EventQuery {
  after: number;
  limit: number;
  task?: number;
  types?: string[];
  /** Of more than `limit` events, the last ones. */
  latest?: boolean;
}

/** The events after a position that the context's actor may see, and the position from which to read on. */
export async function readEvents(
  context: Context,
  { after, limit, task, types, latest }: EventQuery,
): Promise<{ events: JournalEvent[]; reached: number }> {
  const head = await numberEvents(context);
  const rows = await context.store.events[latest ? "lastBetween" : "firstBetween"](after, head, limit, task, types);
  const events = rows.map((row) => ({ ...row, task_id: row.task_id ? taskKey(row.task_id) : null }));
  if (latest) return { events: events.reverse(), reached: head };
  return { events, reached: events[limit - 1]?.position ?? head };
}
