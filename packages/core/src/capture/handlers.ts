import { hash, randomUUID } from "node:crypto";
import { latest } from "@muster/agents/derive/candidates";
import { after, HOUR, type Signal, taskKey, type Urgency } from "@muster/schema";
import { type captureOperations, URGENT_SEVERITY } from "@muster/schema/operations/capture";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { deliveryOfSignal, OWN_SIGNAL_HINT } from "@muster/sources";
import { addComment } from "../edits/change.ts";
import { fuseAtOnce, triageAtOnce } from "../fusion/at-once.ts";
import { deliver } from "../runs/deliveries.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { toSignal } from "../signals/extract.ts";
import { requireTask } from "../tasks/find.ts";
import { updateTasks } from "../tasks/update.ts";

type Captured = Output<"task_capture">;

const URGENCY_OF_SEVERITY: Urgency[] = ["low", "low", "medium", "high", "critical", "critical"];

function signalOf(call: Call, { text, source, severity, client_key }: Parsed<"task_capture">): Signal {
  return {
    source: source || "capture",
    id: randomUUID(),
    kind: "note",
    title: "",
    body: text,
    at: call.now,
    state: "open",
    author: call.actor,
    urgency: typeof severity === "number" ? URGENCY_OF_SEVERITY[severity] : undefined,
    capture: { key: client_key || undefined },
  };
}

async function submit(call: Call, signal: Signal, severity: number): Promise<number | undefined> {
  if (severity >= URGENT_SEVERITY) return transact(call, (inTransaction) => triageAtOnce(inTransaction, signal));
  await deliver(call, [deliveryOfSignal(signal)], { shared: true });
  return undefined;
}

function answer(task: number | undefined, duplicate: boolean, occurrences: number): Captured {
  return { task_id: task === undefined ? null : taskKey(task), duplicate, occurrences };
}

async function captureUnderKey(call: Call, signal: Signal, key: string, severity: number): Promise<Captured> {
  const { captures } = call.store;
  const textHash = hash("sha256", signal.body);
  await captures.count(key, textHash, signal.source, signal.id, severity);
  const earlier = await captures.find(key, textHash);
  const { occurrences } = earlier;
  if (occurrences === 1) return answer(await submit(call, signal, severity), false, occurrences);

  const name = { source: earlier.source, id: earlier.source_id };
  const taskId = (await call.store.candidates.taskOfSharedSignal(name.source, name.id)) ?? undefined;
  const task = taskId === undefined ? undefined : await requireTask(call, taskId);
  const isNewEpisode = task?.status === "done";
  // A repeat keeps a live incident live, but need not rewrite it more than once an hour.
  const saysMore =
    severity > earlier.severity || (severity === earlier.severity && (task?.heard_at ?? "") < after(call.now, -HOUR));
  if (severity < URGENT_SEVERITY || !(isNewEpisode || (saysMore && !task?.closed_at)))
    return answer(taskId, true, occurrences);

  const next = isNewEpisode ? signal : { ...signal, ...name };
  await captures.setLatest(key, textHash, next.source, next.id, severity);
  return answer(await triageAtOnce(call, next), !isNewEpisode, occurrences);
}

/** The open signals under a key, whether they are stored or still wait for their run. */
async function openSignals({ store, actor }: Call, key: string): Promise<Signal[]> {
  await store.captures.lockUnder(key);
  // Deliveries first: one that Ingest takes meanwhile is then found among the signals.
  const waiting = await store.captures.waitingUnder(key, OWN_SIGNAL_HINT);
  const stored = await store.captures.signalsUnder(key);
  const all = [...waiting.map((bytes): Signal => JSON.parse(new TextDecoder().decode(bytes))), ...stored.map(toSignal)];
  const newest = new Map(all.map((signal) => [signal.id, signal]));
  return [...newest.values()].filter(
    ({ capture, author, state }) => capture?.key === key && author === actor && state === "open",
  );
}

/** Resolving is the source closing: the task is done, held or not, once nothing else keeps it open. */
async function resolve(
  call: Call,
  { client_key, note }: Parsed<"capture_resolve">,
): Promise<Output<"capture_resolve">> {
  const signals = await openSignals(call, client_key);
  const { captures } = call.store;
  const before = await captures.tasksUnder(client_key);
  const closedBefore = new Set(before.filter((task) => task.closed_at).map(({ id }) => id));
  const closing = signals.map((signal): Signal => ({ ...signal, state: "done", at: latest([signal.at, call.now]) }));
  await fuseAtOnce(call, closing);
  const tasks = (await captures.tasksUnder(client_key)).filter(({ id }) => !closedBefore.has(id));
  if (note && signals.length) {
    for (const task of tasks) await addComment(call, task, note);
    const commented = tasks.map(({ id }) => ({ id, event: { type: "task.commented" } }));
    await updateTasks(call, commented);
  }
  const task_ids = tasks.filter((task) => task.closed_at).map(({ id }) => taskKey(id));
  const blocked = tasks.filter((task) => !task.closed_at && task.blocked_by.length).map(({ id }) => taskKey(id));
  return { closed: task_ids.length, task_ids, blocked };
}

export const captureHandlers: Handlers<typeof captureOperations> = {
  async task_capture(call, capture) {
    const [signal, severity] = [signalOf(call, capture), capture.severity ?? 0];
    const key = capture.client_key;
    if (key) return transact(call, (inTransaction) => captureUnderKey(inTransaction, signal, key, severity));
    return answer(await submit(call, signal, severity), false, 1);
  },

  capture_resolve: resolve,
};
