import { inFusionOrder } from "@muster/agents/fusion-queue";
import { fuseCandidates } from "@muster/core/fusion/fuse";
import type { Tally } from "@muster/core/runs/progress";
import { setStoredSignalsAside } from "@muster/core/runs/rejects";
import { loadExtractions, takeExtractions } from "@muster/core/signals/extract";
import { type Context, isolating } from "@muster/core/store/context";
import { openTaskIds } from "@muster/core/tasks/find";
import { TASKS_IN_A_SLICE } from "@muster/core/tasks/judge";
import { updateTasks } from "@muster/core/tasks/update";
import type { ExtractionRow } from "@muster/schema/tables/signals";
import { chunk, sumBy } from "es-toolkit";
import type { Attempt, Stage } from "../attempt.ts";

/** The fusion lock is let go after this many, so that an alert never waits behind an import. */
const SIGNALS_IN_A_SLICE = 100;
/** Each slice of talk loads the recent tasks anew, and a flood of it must be kept up with. */
const LIVE_SIGNALS_IN_A_SLICE = 250;

export const fuseStage: Stage = async (attempt, { similar, fusing }) => {
  const { id, mode, bulk } = attempt.run;
  if (mode === "full") await deriveOpenTasks(attempt);
  const extractions = inFusionOrder(await loadExtractions(attempt.context, id));
  if (!extractions.length) return attempt.finish(async () => ({}));
  const slices = chunk(extractions, bulk ? SIGNALS_IN_A_SLICE : LIVE_SIGNALS_IN_A_SLICE);
  const fuseSlices = async (): Promise<void> => {
    for (const [place, slice] of slices.entries()) {
      const save = place === slices.length - 1 ? "finish" : "commit";
      // The index keeps pace, or an alert's run would have to read a whole import into it.
      await Promise.all([attempt[save]((context) => fuseSlice(context, slice)), place > 0 && similar.keepPace()]);
    }
  };
  await (bulk || slices.length > 1 ? fusing(fuseSlices) : fuseSlices());
};

async function fuseSlice(context: Context, slice: ExtractionRow[]): Promise<Tally> {
  const { results, failures } = await isolating(context, await takeExtractions(context, slice), (part, batch) =>
    fuseCandidates(
      part,
      batch.flatMap(({ candidates }) => candidates),
    ),
  );
  await setStoredSignalsAside(
    context,
    failures.map(({ item, cause }) => ({ id: item.signal_id, cause })),
  );
  return {
    counts: {
      created: sumBy(results, ({ created }) => created),
      merged: sumBy(results, ({ merged }) => merged),
      rejected: failures.length,
    },
  };
}

async function deriveOpenTasks(attempt: Attempt): Promise<void> {
  for (const tasks of chunk(await openTaskIds(attempt.context), TASKS_IN_A_SLICE)) {
    await attempt.commit(async (context) => {
      await updateTasks(context, tasks);
      return {};
    });
  }
}
