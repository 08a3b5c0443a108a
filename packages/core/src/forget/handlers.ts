import { identityOf } from "@muster/agents/ingest/ingest";
import { MusterError } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { privacyOperations } from "@muster/schema/operations/tasks";
import type { SignalRow } from "@muster/schema/tables";
import { uniq, uniqBy } from "es-toolkit";
import { shareTask } from "../edits/share.ts";
import { record } from "../journal/journal.ts";
import { showTask } from "../queue/view.ts";
import { type Call, type Handlers, requirePerson } from "../runtime/call.ts";
import { ERASED_ANSWER } from "../runtime/idempotency.ts";
import { eraseSignals } from "./erase.ts";
import { eraseFromDeliveries, eraseRejects, type Unread, type Which } from "./input.ts";

type Named = Pick<SignalRow, "id" | "source">;

/** A name may have passed from one item to another, so a later name counts only if it is no signal's id. */
async function findSignals(call: Call, { source, id }: Which, unread: Unread[]): Promise<Named[]> {
  const known = await call.store.forget.signalsNamed(source, id);
  const exact = known.filter(({ source_id }) => source_id === (id ?? source_id));
  const signals = exact.length ? exact : known;
  const sources = uniq([...signals, ...unread].map((signal) => signal.source));
  if (sources.length > 1)
    throw new MusterError("invalid", `source: is needed, since "${id}" is in ${sources.join(" and ")}.`);
  const ids = uniq(signals.map(({ source_id }) => source_id));
  if (id && ids.length > 1)
    throw new MusterError("invalid", `id: "${id}" has been the name of ${ids.join(" and ")}. Give one of those.`);
  if (call.caller.scope !== "admin" && signals.some(({ added_by }) => added_by !== call.actor)) {
    throw new MusterError("forbidden", "Only an admin can erase what others added.");
  }
  return signals;
}

async function forget(call: Call, which: Which): Promise<Output<"forget">> {
  const { store, actor } = call;
  const isAdmin = call.caller.scope === "admin";
  requirePerson(call, "erase signals");
  if (!which.source && !which.id) throw new MusterError("invalid", "Name a signal's id, a source, or both.");
  // First, so that what a run takes from there meanwhile is found among the signals.
  const unread = await eraseFromDeliveries(call, which, isAdmin);
  await store.locks.fusion();
  const stored = await findSignals(call, which, unread.signals);
  const source = which.source ?? (stored[0] ?? unread.signals[0])?.source;
  const rejects = unread.rejects + (await eraseRejects(call, { ...which, source }, isAdmin));
  if (!stored.length && !unread.signals.length && !rejects) {
    const message = 'There is no such signal. "muster show" and "muster search" give sources and ids.';
    throw new MusterError("not_found", message);
  }
  const ids = stored.map(({ id }) => id);
  const { signals, erased, changed } = await eraseSignals(call, ids);
  const all = uniqBy([...signals, ...unread.signals], (it) => identityOf(it.source, it.source_id, it.owner));
  await store.forget.deleteCaptures(all.map(({ source, source_id }) => ({ source, source_id })));
  const members = uniq([actor, ...all.flatMap(({ added_by }) => added_by ?? [])]);
  await store.forget.eraseFromRuns(source, members, ERASED_ANSWER);
  const isPrivate = all.every(({ owner }) => owner !== null);
  await record(call, [{ type: "signal.forgotten", owner: isPrivate ? actor : null, data: { count: all.length } }]);
  return { signals: all.length, tasks_erased: erased.length, tasks_changed: changed.length };
}

export const privacyHandlers: Handlers<typeof privacyOperations> = {
  task_share: async (call, { id }) => showTask(call, await shareTask(call, id)),
  forget,
};
