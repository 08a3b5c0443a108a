import { wordingOf } from "@muster/agents/fuse/wording";
import { uniq } from "es-toolkit";
import { type SystemContext, transact } from "../runtime/context.ts";
import { toSignal } from "../signals/extract.ts";
import { setUnjournaled } from "../tasks/update.ts";

const SIGNALS_IN_A_BATCH = 100;

/**
 * Fuse compares stored stems, so those of a store or backup from before a change of the stemmer are worked out again,
 * the latest first. No candidate moves, and no task changes visibly.
 */
export async function restemCandidates(context: SystemContext): Promise<void> {
  let more = (await context.store.team.find())?.restem_below !== 0;
  while (more) more = await transact(context, restemBatch);
}

async function restemBatch(context: SystemContext): Promise<boolean> {
  const { store } = context;
  await store.locks.fusion();
  const ids = await store.candidates.signalsToRestem(SIGNALS_IN_A_BATCH);
  // A run that was extracted before the upgrade has old stems still to store. The next sweep goes on from here.
  if (await store.candidates.anyAwaitsFusion(ids)) return false;
  const signals = new Map((await store.signals.withIds(ids)).map((row) => [row.id, row]));
  const changed = (await store.candidates.ofSignals(ids)).flatMap((row) => {
    const [{ data }, signal] = [row, signals.get(row.signal_id)];
    if (data.marks.subject === undefined || signal?.owner !== row.owner) return [];
    const marks = { ...data.marks, ...wordingOf(toSignal(signal), data, data.marks.sole === true) };
    return JSON.stringify(marks) === JSON.stringify(data.marks) ? [] : { ...row, data: { ...data, marks } };
  });
  await store.candidates.save(changed);
  // A task without hashes of its terms is compared with every text, until its next change gives it new ones.
  const tasks = uniq(changed.flatMap(({ task_id }) => task_id ?? []));
  const unhashed = tasks.map((id) => ({ id, subjects: null, details: null }));
  await setUnjournaled(context, unhashed);
  await store.candidates.setRestemBelow(ids.at(-1) ?? 0);
  return ids.length > 0;
}
