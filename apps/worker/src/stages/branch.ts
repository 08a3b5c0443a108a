// The stages that run once for each chunk of a run's input.
import { admitAll } from "@muster/agents/ingest/files";
import { enrolFromFiles } from "@muster/core/members/enrol";
import {
  failedSignal,
  LONG_INPUT,
  readStored,
  setAside,
  setStoredSignalsAside,
  sourcesOf,
  unreadRecords,
} from "@muster/core/runs/deliveries";
import { handOverLongProse, saveTally, type Tally, WARNINGS_KEPT } from "@muster/core/runs/progress";
import { isolating, type SystemContext } from "@muster/core/runtime/context";
import { CANDIDATES_IN_A_PART, candidatesOf, type Extractable } from "@muster/core/signals/extract";
import { candidatesInThread } from "@muster/core/signals/extract-thread";
import { loadKnown, saveListing } from "@muster/core/signals/files";
import { saveVersions } from "@muster/core/signals/ingest";
import { loadSettings } from "@muster/core/team";
import { mapInTurns } from "@muster/core/turns";
import { messageOf, type Reading, runKey } from "@muster/schema";
import type { DeliveryRow, ExtractionRow } from "@muster/schema/tables";
import { chunk, partition, sumBy, uniq } from "es-toolkit";
import type { Attempt, Stage } from "../consumer.ts";

class DeliveriesChanged extends Error {}

export const ingestStage: Stage = (attempt, scope) =>
  ingest(attempt).catch((error: unknown) => {
    if (error instanceof DeliveriesChanged) return ingestStage(attempt, scope);
    throw error;
  });

async function ingest(attempt: Attempt): Promise<void> {
  const { run, stage } = attempt;
  const [deliveries, { zone }] = await Promise.all([
    attempt.context.store.deliveries.ofBranch(run.id, stage.chunk),
    loadSettings(attempt.context),
  ]);
  const readings = await Promise.all(
    deliveries.map(async (delivery) => ({ delivery, ...(await readStored(delivery, zone)) })),
  );
  const arrived = readings.flatMap(({ delivery, signals }) => signals.map((read) => ({ ...read, arrival: delivery })));
  const unread = readings.flatMap((reading) => unreadRecords(reading, reading.delivery));

  await attempt.finish(async (context) => {
    const versions = admitAll(arrived, await loadKnown(context, arrived));
    const [ids, rowVersions] = [deliveries.map(({ id }) => id), uniq(deliveries.map(({ version }) => version))];
    // `forget` or a twin may have come between.
    if ((await context.store.deliveries.removeIfUnchanged(ids, rowVersions)) < ids.length)
      throw new DeliveriesChanged();
    const { results, failures } = await isolating(context, versions, (part, batch) =>
      saveVersions(part, batch, { zone, chunk: stage.chunk }),
    );
    for (const { listing, delivery } of readings) if (listing) await saveListing(context, listing, delivery.added_by);
    const known = results.flatMap((result) => result.known);
    const takenOver = known.length && (await context.store.runs.takeOverUntriaged(run.id, stage.chunk, known));
    if (run.mode === "gathered" && versions.some(({ signal }) => signal.body.length >= LONG_INPUT))
      await handOverLongProse(context, run, stage.chunk);
    const enrolled = await enrolFromFiles(
      context,
      readings.flatMap(({ members, delivery: { added_by } }) => members.map((profile) => ({ profile, added_by }))),
    );
    const rejects = [...unread, ...failures.map(({ item, cause }) => failedSignal(item.signal, item.arrival, cause))];
    await setAside(context, rejects);
    const ofMembers = { warnings: enrolled.warnings, about: { owner: null, sources: [] } };
    await saveTally(context, stage, ...warningsOf(readings), ofMembers);
    return {
      counts: {
        signals: versions.length - failures.length,
        duplicates: sumBy(results, ({ duplicates }) => duplicates) - takenOver,
        rejected: rejects.length,
        members: enrolled.members.length,
      },
    };
  });
}

/** Apart for each delivery, since one branch may read the input of several members. */
function warningsOf(readings: (Reading & { delivery: DeliveryRow })[]): Tally[] {
  return readings
    .filter(({ warnings }) => warnings.length)
    .slice(0, WARNINGS_KEPT)
    .map((reading) => {
      const { shared, added_by } = reading.delivery;
      return { warnings: reading.warnings, about: { owner: shared ? null : added_by, sources: sourcesOf(reading) } };
    });
}

const CANDIDATES_IN_A_COMMIT = 1000;

/** The causes, by signal. */
type Failures = Map<number, string>;

export const extractStage: Stage = async (attempt) => {
  const failures: Failures = new Map();
  const save = async (context: SystemContext, rows: ExtractionRow[]): Promise<void> => {
    const saved = await isolating(context, rows, ({ store }, some) => store.extractions.insertUnlessForgotten(some));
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
    await attempt.commit((context) => save(context, unsaved.rows));
    unsaved = { rows: [], candidates: 0 };
  }
  await attempt.finish(async (context) => {
    await save(context, unsaved.rows);
    await setStoredSignalsAside(context, failures);
    return { counts: { ...counts, rejected: failures.size } };
  });
};

/** Works in no transaction, since a text may take longer than Postgres lets one wait. */
async function* extractions({ context, run, stage }: Attempt, failures: Failures): AsyncGenerator<ExtractionRow> {
  const [signals, { zone }] = await Promise.all([
    context.store.signals.inChunk(stage.run, stage.chunk),
    loadSettings(context),
  ]);
  const options = { zone, since: run.since ?? undefined };
  const fail = ({ id }: Extractable, err: unknown): never[] => {
    context.runtime.log.error({ err, run_id: runKey(run.id) }, "set an item aside");
    failures.set(id, messageOf(err));
    return [];
  };
  const keyOf = ({ id, revision }: Extractable) => ({ run_id: run.id, signal_id: id, revision });
  const [long, short] = partition(signals, ({ body }) => body.length >= LONG_INPUT);
  const rows = await mapInTurns(short, (signal) => {
    try {
      const parts = chunk(candidatesOf(signal, options), CANDIDATES_IN_A_PART);
      return parts.map((candidates, part) => ({ ...keyOf(signal), part, parts: parts.length, candidates }));
    } catch (error) {
      return fail(signal, error);
    }
  });
  yield* rows.flat();
  for (const signal of long) {
    const parts = await candidatesInThread(signal, options).catch((error) => fail(signal, error));
    for (const [part, unpack] of parts.entries())
      yield { ...keyOf(signal), part, parts: parts.length, candidates: unpack() };
  }
}
