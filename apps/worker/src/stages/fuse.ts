import { inFusionOrder } from "@muster/agents/order";
import { fuseCandidates } from "@muster/core/fusion/fuse";
import { findMatches } from "@muster/core/fusion/matches";
import { setStoredSignalsAside } from "@muster/core/runs/deliveries";
import type { Tally } from "@muster/core/runs/progress";
import { isolating, type SystemContext, transact } from "@muster/core/runtime/context";
import { CANDIDATES_IN_A_PART } from "@muster/core/signals/extract";
import { loadPart, placedSlots, takeExtractions, withdrawals } from "@muster/core/signals/extractions";
import { TASKS_IN_A_SLICE } from "@muster/core/tasks/judge";
import { updateTasks } from "@muster/core/tasks/update";
import type { ExtractionRow } from "@muster/schema/tables";
import { chunk, range, sumBy } from "es-toolkit";
import type { Attempt, Stage, Work } from "../consumer.ts";

/** Each slice of talk loads the recent tasks anew, and a flood of it must be kept up with. */
const LIVE_CANDIDATES_IN_A_SLICE = 250;
/** Then another large run has its turn. */
const SLICES_IN_A_TURN = 10;

/** Each slice is one transaction. The fusion lock is let go after each, so that an alert never waits behind an import. */
export const fuseStage: Stage = async (attempt, { similar, fusing }) => {
  const { mode, bulk } = attempt.run;
  for (const tasks of chunk(mode === "full" ? await attempt.context.store.tasks.openIds() : [], TASKS_IN_A_SLICE))
    await attempt.commit((context) => updateTasks(context, tasks));
  const slices = await slicesOf(attempt);
  if (!slices.length) return attempt.finish(async () => {});
  for (const turn of chunk([...slices.entries()], SLICES_IN_A_TURN)) {
    const fuseSlices = async (): Promise<void> => {
      for (const [place, slice] of turn) {
        const save = place === slices.length - 1 ? "finish" : "commit";
        // The index keeps pace, or an alert's run would have to read a whole import into it.
        await Promise.all([attempt[save](slice), place > 0 && similar.keepPace()]);
      }
    };
    await (bulk || slices.length > 1 ? fusing(fuseSlices) : fuseSlices());
  }
};

async function slicesOf({ context, run }: Attempt): Promise<Work[]> {
  const extractions = inFusionOrder(await context.store.extractions.next(run.id, CANDIDATES_IN_A_PART));
  await findMatches(
    context,
    extractions.flatMap(({ in_parts, candidates }) => (in_parts ? [] : candidates)),
  );
  const most = run.bulk ? CANDIDATES_IN_A_PART : LIVE_CANDIDATES_IN_A_SLICE;
  const slices: Work[] = [];
  let [rows, room] = [[] as ExtractionRow[], 0];
  for (const extraction of extractions) {
    if (extraction.in_parts) {
      slices.push(...(await slicesOfOne(context, extraction)));
      room = 0;
      continue;
    }
    if (extraction.candidates.length > room) {
      const next: ExtractionRow[] = [];
      slices.push((inTransaction) => fuseSlice(inTransaction, next, false));
      [rows, room] = [next, most];
    }
    rows.push(extraction);
    room -= extraction.candidates.length;
  }
  return slices;
}

/** For a signal with many candidates: first those that it has lost are withdrawn, and then each part is placed. */
async function slicesOfOne(context: SystemContext, next: ExtractionRow): Promise<Work[]> {
  const gone = next.part === 0 ? await goneSlots(context, next) : [];
  const withdrawing = chunk(gone, CANDIDATES_IN_A_PART).map(
    (slots): Work =>
      async (inTransaction) => {
        await fuseCandidates(inTransaction, await withdrawals(inTransaction, next, slots), { isPart: true });
      },
  );
  const placing = range(next.part, next.parts).map(
    (part): Work =>
      async (inTransaction) =>
        fuseSlice(inTransaction, await loadPart(inTransaction, next, part), true),
  );
  return [...withdrawing, ...placing];
}

async function goneSlots(context: SystemContext, version: ExtractionRow): Promise<string[]> {
  const gone = new Set(await transact(context, (inTransaction) => placedSlots(inTransaction, version)));
  for (let part = 0; part < version.parts && gone.size; part++) {
    const [row] = await loadPart(context, version, part);
    // Whoever took it has withdrawn them.
    if (!row) return [];
    for (const { slot } of row.candidates) gone.delete(slot);
  }
  return [...gone];
}

async function fuseSlice(context: SystemContext, slice: ExtractionRow[], isPart: boolean): Promise<Tally> {
  const { results, failures } = await isolating(context, await takeExtractions(context, slice), (part, batch) => {
    const candidates = batch.flatMap(({ candidates }) => candidates);
    return fuseCandidates(part, candidates, { isPart });
  });
  await setStoredSignalsAside(context, new Map(failures.map(({ item, cause }) => [item.signal_id, cause])));
  const [created, merged] = [sumBy(results, ({ created }) => created), sumBy(results, ({ merged }) => merged)];
  return { counts: { created, merged, rejected: failures.length } };
}
