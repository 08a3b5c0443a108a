import { byIdentity, identityOf, settle, type Version, withoutSharedRepeats } from "@muster/agents/ingest/ingest";
import { lastEnd } from "@muster/agents/plan/occurrences";
import type { History } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables";
import { sumBy } from "es-toolkit";
import { indexSignals } from "../indexing.ts";
import type { Context } from "../runtime/context.ts";
import { asSystem } from "../runtime/system.ts";
import { toColumns, toSignal } from "./extract.ts";
import { identifyStored } from "./identify.ts";

type Identity = Pick<SignalRow, "id" | "source" | "source_id" | "owner">;

interface Ingested {
  /** The signals that are new or have a new version. */
  ids: number[];
  /** Those that were stored already, and stay as they are. */
  known: number[];
  duplicates: number;
}

/** Stores the versions that are newer than what the store has, for that chunk of the context's run to extract. */
export async function saveVersions(
  context: Context,
  arrived: Version[],
  { zone, chunk }: { zone: string; chunk: number | null },
): Promise<Ingested> {
  const system = asSystem(context);
  const { signals } = system.store;
  const identified = await identifyStored(system, arrived, zone);
  // Private messages that the team has already are left out.
  const guarded = identified.filter(({ guarded }) => guarded).map(nameOf);
  const versions = guarded.length ? withoutSharedRepeats(identified, await signals.sharedNamed(guarded)) : identified;
  const rowOf = ({ signal, raw, hash, history, owner, started, arrival }: Version, revision: number) => ({
    ...toColumns(signal),
    ...{ raw: raw ?? null, hash, history: unlessEmpty(history), owner, started, revision },
    last_end: signal.kind === "event" ? lastEnd(signal, zone) : null,
    unlisted: false,
    ...{ added_by: arrival.added_by, received_at: arrival.received_at, run_id: context.run?.id ?? null, chunk },
  });
  // Sorted, so that two branches with the same signals wait for each other and do not deadlock.
  const groups = [...byIdentity(versions)].sort(([a], [b]) => (a < b ? -1 : 1));
  const asNew = new Map(groups.map(([identity, group]) => [identity, settle(group)]));

  const inserted = await signals.insertIfAbsent(
    groups.map(([identity, group]) => {
      const latest = asNew.get(identity)?.latest as Version;
      const { stable = null, names = null } = latest;
      return { ...rowOf(latest, 1), stable, names, brought_by: broughtBy(group) };
    }),
  );
  const isNew = new Set(inserted.map(identify));
  const known = groups.filter(([identity]) => !isNew.has(identity));
  const locked = known.length ? await signals.lockStored(known.map(([, group]) => wantedFor(group))) : [];
  const stored = new Map(locked.map((row) => [identify(row), row]));
  const settled = known.map(([identity, group]) => {
    const row = stored.get(identity) as (typeof locked)[number];
    const outcome = settle(group, { ...row, signal: toSignal(row), history: row.history ?? {} });
    // A repeat names the source only of a signal that has none, or a webhook and a poller would write it in turns.
    const brought_by = outcome.latest ? (broughtBy(group) ?? row.brought_by) : (row.brought_by ?? broughtBy(group));
    return { row, brought_by, ...outcome };
  });
  const updated = settled.flatMap(({ row, latest, brought_by }) =>
    latest ? { id: row.id, ...rowOf(latest, row.revision + 1), brought_by } : [],
  );
  const confirmed = settled.flatMap(({ row, latest, history, brought_by }) =>
    !latest && (history || brought_by !== row.brought_by)
      ? { id: row.id, history: history ? unlessEmpty(history) : row.history, brought_by }
      : [],
  );
  await Promise.all([signals.update(updated), signals.update(confirmed)]);
  const saved = [...inserted.map((row) => ({ row, ...asNew.get(identify(row)) })), ...settled];
  const changed = saved.flatMap(({ row, latest }) => (latest ? { id: row.id, signal: latest.signal } : []));
  await indexSignals(context, changed);

  return {
    ids: changed.map(({ id }) => id),
    known: settled.flatMap(({ row, latest }) => (latest ? [] : row.id)),
    // One arrival may be a version of several copies of its item, and counts once.
    duplicates: Math.max(0, sumBy(saved, ({ duplicates = 0 }) => duplicates) + arrived.length - versions.length),
  };
}

function identify({ source, source_id, owner }: Identity): string {
  return identityOf(source, source_id, owner);
}

function broughtBy(versions: Version[]): number | null {
  return versions.findLast(({ arrival }) => arrival.brought_by)?.arrival.brought_by ?? null;
}

function unlessEmpty(history: History): History | null {
  return Object.keys(history).length > 0 ? history : null;
}

function nameOf({ signal }: Version): Pick<SignalRow, "source" | "source_id"> {
  return { source: signal.source, source_id: signal.id };
}

function wantedFor(group: Version[]): Omit<Identity, "id"> & Pick<SignalRow, "history"> {
  const first = group[0] as Version;
  return { ...nameOf(first), owner: first.owner, history: group.find(({ history }) => history.gaps)?.history ?? null };
}
