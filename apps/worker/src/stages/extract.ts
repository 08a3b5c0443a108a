import { loadSettings } from "@muster/core/members/team";
import { setStoredSignalsAside } from "@muster/core/runs/rejects";
import { candidatesOf, loadExtractable, saveExtractions } from "@muster/core/signals/extract";
import { isolating } from "@muster/core/store/context";
import { mapInTurns } from "@muster/core/turns";
import type { Stage } from "../attempt.ts";

export const extractStage: Stage = (attempt) =>
  attempt.finish(async (context) => {
    const { run, chunk } = attempt.stage;
    const [signals, { zone }] = await Promise.all([loadExtractable(context, { run, chunk }), loadSettings(context)]);
    const options = { zone, since: attempt.run.since ?? undefined };
    const { results, failures } = await isolating(context, signals, async (part, batch) => {
      const extractions = await mapInTurns(batch, (signal) => ({
        run_id: run,
        signal_id: signal.id,
        revision: signal.revision,
        candidates: candidatesOf(signal, options),
      }));
      await saveExtractions(part, extractions);
      return extractions.flatMap(({ candidates }) => candidates);
    });
    await setStoredSignalsAside(
      context,
      failures.map(({ item, cause }) => ({ id: item.id, cause })),
    );
    const found = results.flat().filter(({ role }) => role !== "remark");
    return {
      counts: {
        candidates: found.filter(({ dropped }) => !dropped).length,
        too_old: found.filter(({ too_old }) => too_old).length,
        rejected: failures.length,
      },
    };
  });
