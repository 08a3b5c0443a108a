import { admitAll } from "@muster/agents/ingest/files";
import { enrolFromFiles } from "@muster/core/members/enrol";
import { failedSignal, readStored, setAside, sourcesOf, unreadRecords } from "@muster/core/runs/deliveries";
import { handOverLongProse, LONG_PROSE, saveTally, type Tally, WARNINGS_KEPT } from "@muster/core/runs/progress";
import { isolating } from "@muster/core/runtime/context";

import { loadKnown, saveListing } from "@muster/core/signals/files";
import { saveVersions } from "@muster/core/signals/ingest";
import { loadSettings } from "@muster/core/team";

import type { Reading } from "@muster/schema";
import type { DeliveryRow } from "@muster/schema/tables";
import { sumBy, uniq } from "es-toolkit";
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
    if (run.mode === "gathered" && versions.some(({ signal }) => signal.body.length >= LONG_PROSE))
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
