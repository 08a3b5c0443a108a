import { identify, type Known, mayBeRenamed, namesOfComment } from "@muster/agents/ingest/identify";
import type { Version } from "@muster/agents/ingest/ingest";
import { readDelivery } from "@muster/connectors";
import { difference, pick, uniq, uniqBy } from "es-toolkit";
import type { SystemContext } from "../runtime/context.ts";

type Stored = Known & { row: number };

/** Gives versions the ids of the stored items that they are versions of, and stores the names and ids that those gain. */
export async function identifyStored(context: SystemContext, arrived: Version[], zone: string): Promise<Version[]> {
  const { store } = context;
  const movable = arrived.filter(mayBeRenamed);
  if (!movable.length) return arrived;
  const identified = movable.filter(({ stable }) => stable);
  // Or two branches could each store one item, under its old name and its new one.
  for (const source of sourcesOf(identified).sort()) await store.locks.identity(source);
  await recoverStableIds(context, identified, zone);

  const names = movable.flatMap(({ signal: { id, thread } }) => (thread ? [id, thread] : [id]));
  const items = await loadKnown(context, movable, names);
  const renamed = items.filter((item) => item.names.length > 0);
  // An item may get its new name in this very batch.
  const moved = [...renamed, ...identify(identified, items).learned.filter((item) => item.names.length > 0)];
  const commentNames = movable.flatMap((version) =>
    moved.flatMap((item) =>
      [item.id, ...item.names].includes(version.signal.thread ?? "") ? namesOfComment(version, item) : [],
    ),
  );
  const comments = commentNames.length ? await loadKnown(context, movable, difference(commentNames, names)) : [];

  const known = uniqBy([...items, ...comments], ({ row }) => row);
  const { versions, learned } = identify(arrived, known);
  const rows = learned.map(({ row, stable = null, names }) => ({
    id: row,
    stable,
    names: names.length ? names : null,
  }));
  await store.signals.update(rows);
  return versions;
}

function sourcesOf(versions: Version[]): string[] {
  return uniq(versions.map(({ signal }) => signal.source));
}

async function loadKnown({ store }: SystemContext, versions: Version[], names: string[]): Promise<Stored[]> {
  const ids = versions.flatMap(({ stable }) => stable?.id ?? []);
  const rows = await store.signals.byNameOrStableId(sourcesOf(versions), uniq(names), ids);
  return rows.map(({ id, source_id, stable, names, fields, ...rest }) => ({
    ...{ ...rest, ...pick(fields, ["created", "name", "namesake", "private"]) },
    ...{ row: id, id: source_id, stable: stable ?? undefined, names: names ?? [] },
  }));
}

/**
 * An item that was stored with no stable id may have moved before it is seen again, and then no name leads to it. Its
 * record still holds the id, so those that were made at the same moment as one of these versions are read again.
 */
async function recoverStableIds({ store }: SystemContext, versions: Version[], zone: string): Promise<void> {
  if (!versions.length) return;
  // Some webhooks leave out the milliseconds that their API gives. A check has no such time.
  const moments = uniq(versions.map(({ signal }) => signal.created?.slice(0, 19) ?? ""));
  const recovered = [];
  for (const { id, source_id, raw } of await store.signals.lockUnidentified(sourcesOf(versions), moments)) {
    const { signals } = await readDelivery({ name: source_id, bytes: raw, hints: { format: "json" } }, { zone });
    const stable = signals.find(({ signal }) => signal.id === source_id)?.provenance?.stable;
    if (stable) recovered.push({ id, stable });
  }
  await store.signals.update(recovered);
}
