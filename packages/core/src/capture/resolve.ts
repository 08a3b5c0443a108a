import { latest } from "@muster/agents/derive/candidates";
import { type Signal, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { TaskRow } from "@muster/schema/tables/tasks";
import { addComment } from "../edits/change.ts";
import { fuseAtOnce } from "../fusion/at-once.ts";
import { OWN_SIGNAL_HINT } from "../runs/deliveries.ts";
import type { Call } from "../runtime/call.ts";
import { SIGNAL_COLUMNS, type SignalColumns, toSignal } from "../signals/rows.ts";
import { type FoundTask, openPrerequisites } from "../tasks/find.ts";
import { updateTasks } from "../tasks/update.ts";

/** The open signals under a key, whether they are stored or still wait for their run. */
async function openSignals({ sql, actor }: Call, key: string): Promise<Signal[]> {
  const own = sql`from captures where member = ${actor} and client_key = ${key}`;
  await sql`select ${own} order by text_hash for update`;
  // Deliveries first: one that Ingest takes meanwhile is then found among the signals.
  const waiting = await sql<{ bytes: Buffer }[]>`
    select bytes from deliveries where added_by = ${actor} and hints ->> ${OWN_SIGNAL_HINT} is not null
      and exists (select ${own} and position(convert_to(source_id, 'utf8') in bytes) > 0)`;
  const stored = await sql<SignalColumns[]>`
    select ${sql([...SIGNAL_COLUMNS])} from signals where (source, source_id) in (select source, source_id ${own}) and owner is null`;
  const all = [...waiting.map(({ bytes }): Signal => JSON.parse(bytes.toString())), ...stored.map(toSignal)];
  const newest = new Map(all.map((signal) => [signal.id, signal]));
  return [...newest.values()].filter(
    ({ capture, author, state }) => capture?.key === key && author === actor && state === "open",
  );
}

function tasksOfKey({ sql, actor }: Call, key: string): Promise<FoundTask[]> {
  return sql<FoundTask[]>`
    select *, ${openPrerequisites(sql)} as blocked_by from tasks where id in (
      select task_id from captures join signals using (source, source_id) join candidates on signal_id = signals.id
      where member = ${actor} and client_key = ${key} and signals.owner is null)
    order by id`;
}

/** Resolving is the source closing: the task is done, held or not, once nothing else keeps it open. */
export async function resolve(
  call: Call,
  { client_key, note }: Parsed<"capture_resolve">,
): Promise<Output<"capture_resolve">> {
  const signals = await openSignals(call, client_key);
  const isClosed = ({ closed_at }: TaskRow): boolean => closed_at !== null;
  const closedBefore = new Set((await tasksOfKey(call, client_key)).filter(isClosed).map(({ id }) => id));
  await fuseAtOnce(
    call,
    signals.map((signal) => ({ ...signal, state: "done", at: latest([signal.at, call.now]) })),
  );
  const tasks = (await tasksOfKey(call, client_key)).filter(({ id }) => !closedBefore.has(id));
  if (note && signals.length) {
    for (const task of tasks) await addComment(call, task, note);
    await updateTasks(
      call,
      tasks.map(({ id }) => ({ id, event: { type: "task.commented" } })),
    );
  }
  const task_ids = tasks.filter(isClosed).map(({ id }) => taskKey(id));
  const blocked = tasks.filter((task) => !isClosed(task) && task.blocked_by.length).map(({ id }) => taskKey(id));
  return { closed: task_ids.length, task_ids, blocked };
}
