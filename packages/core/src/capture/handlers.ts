import { hash, randomUUID } from "node:crypto";
import { after, HOUR, type Signal, taskKey, type Urgency } from "@muster/schema";
import { type captureOperations, URGENT_SEVERITY } from "@muster/schema/operations/capture";
import type { Output, Parsed } from "@muster/schema/operations/index";
import { taskOfSignal, triageAtOnce } from "../fusion/at-once.ts";
import { deliver, deliveryOfSignal } from "../runs/deliveries.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { transact } from "../runtime/context.ts";
import { requireTask } from "../tasks/find.ts";
import { resolve } from "./resolve.ts";

type Capture = Parsed<"task_capture">;

const URGENCY_OF_SEVERITY: Urgency[] = ["low", "low", "medium", "high", "critical", "critical"];

function signalOf(call: Call, { text, source, severity, client_key }: Capture): Signal {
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

function answer(task: number | undefined, duplicate: boolean, occurrences: number): Output<"task_capture"> {
  return { task_id: task === undefined ? null : taskKey(task), duplicate, occurrences };
}

/** The row of this key and text is locked from the first statement on, so copies that are sent at once take turns. */
async function captureUnderKey(
  call: Call,
  signal: Signal,
  key: string,
  severity: number,
): Promise<Output<"task_capture">> {
  const { sql } = call;
  const row = { member: call.actor, client_key: key, text_hash: hash("sha256", signal.body) };
  const [earlier] = await sql<[{ source: string; id: string; severity: number; occurrences: number }]>`
    insert into captures ${sql({ ...row, source: signal.source, source_id: signal.id, severity, occurrences: 1 })}
    on conflict (member, client_key, text_hash) do update set occurrences = captures.occurrences + 1
    returning source, source_id as id, severity, occurrences`;
  const { occurrences } = earlier;
  if (occurrences === 1) return answer(await submit(call, signal, severity), false, occurrences);

  const taskId = await taskOfSignal(call, earlier);
  const task = taskId === undefined ? undefined : await requireTask(call, taskId);
  const isNewEpisode = task?.status === "done";
  // A repeat keeps a live incident live, but need not rewrite it more than once an hour.
  const saysMore =
    severity > earlier.severity || (severity === earlier.severity && (task?.heard_at ?? "") < after(call.now, -HOUR));
  if (severity < URGENT_SEVERITY || !(isNewEpisode || (saysMore && !task?.closed_at)))
    return answer(taskId, true, occurrences);

  const next = isNewEpisode ? signal : { ...signal, source: earlier.source, id: earlier.id };
  await sql`
    update captures set ${sql({ source: next.source, source_id: next.id, severity })}
    where (member, client_key, text_hash) = (${row.member}, ${row.client_key}, ${row.text_hash})`;
  return answer(await triageAtOnce(call, next), !isNewEpisode, occurrences);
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
