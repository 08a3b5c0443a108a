import { LONG_INPUT } from "@muster/core/runs/deliveries";
import { setStoredSignalsAside } from "@muster/core/runs/rejects";
import { type Context, isolating } from "@muster/core/runtime/context";
import { candidatesOf, type Extractable, loadExtractable } from "@muster/core/signals/extract";
import { candidatesInThread } from "@muster/core/signals/extract-thread";
import { CANDIDATES_IN_A_PART, saveExtractions } from "@muster/core/signals/extractions";
import { loadSettings } from "@muster/core/team";
import { mapInTurns } from "@muster/core/turns";
import { type Candidate, messageOf, runKey } from "@muster/schema";
import type { ExtractionRow } from "@muster/schema/tables/signals";
import { chunk, partition } from "es-toolkit";
import type { Attempt, Stage } from "../attempt.ts";

const CANDIDATES_IN_A_COMMIT = 1000;

/** The causes, by signal. */
type Failures = Map<number, string>;

export const extractStage: Stage = async (attempt) => {
  const failures: Failures = new Map();
  const save = async (context: Context, rows: ExtractionRow[]): Promise<void> => {
    const saved = await isolating(context, rows, saveExtractions);
    for (const { item, cause } of saved.failures) failures.set(item.signal_id, cause);
  };
  const counts = { candidates: 0, too_old: 0 };
  let unsaved = { rows: [] as ExtractionRow[], candidates: 0 };
  for await (const row of extractions(attempt, failures)) {
    const found = row.candidates.filter(({ role }) => role !== "remark");
    counts.candidates += found.filter(({ dropped }) => !dropped).length;
    counts.too_old += found.filter(({ too_old }) => too_old).length;
    unsaved.rows.push(row);
    unsaved.candidates += row.candidates.length;
    if (unsaved.candidates < CANDIDATES_IN_A_COMMIT) continue;
    await attempt.commit((context) => save(context, unsaved.rows).then(() => ({})));
    unsaved = { rows: [], candidates: 0 };
  }
  await attempt.finish(async (context) => {
    await save(context, unsaved.rows);
    await setStoredSignalsAside(
      context,
      [...failures].map(([id, cause]) => ({ id, cause })),
    );
    return { counts: { ...counts, rejected: failures.size } };
  });
};

/** Works in no transaction, since a text may take longer than Postgres lets one wait. */
async function* extractions({ context, run, stage }: Attempt, failures: Failures): AsyncGenerator<ExtractionRow> {
  const [signals, { zone }] = await Promise.all([loadExtractable(context, stage), loadSettings(context)]);
  const options = { zone, since: run.since ?? undefined };
  const fail = ({ id }: Extractable, err: unknown): never[] => {
    context.runtime.log.error({ err, run_id: runKey(run.id) }, "set an item aside");
    failures.set(id, messageOf(err));
    return [];
  };
  const rowOf = (
    { id, revision }: Extractable,
    candidates: Candidate[],
    part: number,
    parts: number,
  ): ExtractionRow => ({
    ...{ run_id: run.id, signal_id: id, revision },
    ...{ part, parts, candidates },
  });

  const [long, short] = partition(signals, ({ body }) => body.length >= LONG_INPUT);
  const rows = await mapInTurns(short, (signal) => {
    try {
      const parts = chunk(candidatesOf(signal, options), CANDIDATES_IN_A_PART);
      return parts.map((candidates, part) => rowOf(signal, candidates, part, parts.length));
    } catch (error) {
      return fail(signal, error);
    }
  });
  yield* rows.flat();
  for (const signal of long) {
    const parts = await candidatesInThread(signal, options).catch((error) => fail(signal, error));
    for (const [part, unpack] of parts.entries()) yield rowOf(signal, unpack(), part, parts.length);
  }
}
