import { admitAll } from "@muster/agents/ingest/files";
import { enrolFromFiles } from "@muster/core/members/rosters";
import { loadSettings } from "@muster/core/members/team";
import { loadDeliveries, readStored, removeDeliveries } from "@muster/core/runs/deliveries";
import { failedSignal, setAside } from "@muster/core/runs/rejects";
import { saveListing } from "@muster/core/signals/calendars";
import { loadKnown } from "@muster/core/signals/files";
import { saveVersions } from "@muster/core/signals/ingest";
import { isolating } from "@muster/core/store/context";
import { sumBy } from "es-toolkit";
import type { Stage } from "../attempt.ts";

export const ingestStage: Stage = async (attempt) => {
  const { chunk } = attempt.stage;
  const [deliveries, { zone }] = await Promise.all([
    loadDeliveries(attempt.context, attempt.stage),
    loadSettings(attempt.context),
  ]);
  const readings = await Promise.all(
    deliveries.map(async (delivery) => ({ delivery, ...(await readStored(delivery, zone)) })),
  );
  const arrived = readings.flatMap(({ delivery, signals }) => signals.map((read) => ({ ...read, arrival: delivery })));
  const unread = readings.flatMap(({ delivery, rejects }) => rejects.map((reject) => ({ ...delivery, ...reject })));

  await attempt.finish(async (context) => {
    const versions = admitAll(arrived, await loadKnown(context, arrived));
    const [, { results, failures }] = await Promise.all([
      removeDeliveries(context, attempt.stage),
      isolating(context, versions, (part, batch) => saveVersions(part, batch, { zone, chunk })),
    ]);
    for (const { listing, delivery } of readings) if (listing) await saveListing(context, listing, delivery.added_by);
    const enrolled = await enrolFromFiles(
      context,
      readings.flatMap(({ members, delivery: { added_by } }) => members.map((profile) => ({ profile, added_by }))),
    );
    const rejects = [...unread, ...failures.map(({ item, cause }) => failedSignal(item.signal, item.arrival, cause))];
    await setAside(context, rejects);
    return {
      counts: {
        signals: versions.length - failures.length,
        duplicates: sumBy(results, ({ duplicates }) => duplicates),
        rejected: rejects.length,
        members: enrolled.members.length,
      },
      warnings: [...readings, enrolled].flatMap(({ warnings }) => warnings),
    };
  });
};
