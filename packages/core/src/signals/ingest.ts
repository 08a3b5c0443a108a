import { byIdentity, identityOf, settle, type Version } from "@muster/agents/ingest/ingest";
import { lastEnd } from "@muster/agents/plan/occurrences";
import type { History } from "@muster/schema";
import type { SignalRow } from "@muster/schema/tables/signals";
import { indexSignals } from "../indexing.ts";
import { hex, insertRows, recordset, updateRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { dropSharedRepeats } from "./guarded.ts";
import { identifyStored } from "./identify.ts";
import { type SignalColumns, toColumns, toSignal } from "./rows.ts";

type Identity = Pick<SignalRow, "id" | "source" | "source_id" | "owner">;
type Stored = Identity & SignalColumns & Pick<SignalRow, "hash" | "history" | "started" | "revision">;

export interface Ingested {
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
  const { sql } = context;
  const versions = await dropSharedRepeats(context, await identifyStored(context, arrived, zone));
  const rowOf = ({ signal, raw, hash, history, owner, started, arrival }: Version, revision: number): object => ({
    ...toColumns(signal),
    ...{ raw: raw ? hex(raw) : null, hash, history: unlessEmpty(history), owner, started, revision },
    last_end: signal.kind === "event" ? lastEnd(signal, zone) : null,
    unlisted: false,
    ...{ added_by: arrival.added_by, received_at: arrival.received_at, run_id: context.run?.id ?? null, chunk },
  });
  // Sorted, so that two branches with the same signals wait for each other and do not deadlock.
  const groups = [...byIdentity(versions)].sort(([a], [b]) => (a < b ? -1 : 1));
  const asNew = new Map(groups.map(([identity, group]) => [identity, settle(group)]));

  const inserted = await insertRows<Identity>(
    sql,
    "signals",
    [...asNew.values()].map(({ latest }) => {
      const { stable = null, names = null } = latest as Version;
      return { ...rowOf(latest as Version, 1), stable, names };
    }),
    sql`on conflict do nothing returning id, source, source_id, owner`,
  );
  const isNew = new Set(inserted.map(identify));
  const known = groups.filter(([identity]) => !isNew.has(identity));
  const stored = await lockStored(
    context,
    known.map(([, group]) => group),
  );
  const settled = known.map(([identity, group]) => {
    const row = stored.get(identity) as Stored;
    return { row, ...settle(group, { ...row, signal: toSignal(row), history: row.history ?? {} }) };
  });
  const updated = settled.flatMap(({ row, latest }) =>
    latest ? { id: row.id, ...rowOf(latest, row.revision + 1) } : [],
  );
  const confirmed = settled.flatMap(({ row, history }) =>
    history ? { id: row.id, history: unlessEmpty(history) } : [],
  );
  await Promise.all([updateRows(sql, "signals", updated), updateRows(sql, "signals", confirmed)]);
  const versionsSaved = [...inserted.map((row) => ({ row, ...asNew.get(identify(row)) })), ...settled];
  await indexSignals(
    context,
    versionsSaved.flatMap(({ row, latest }) => (latest ? { id: row.id, signal: latest.signal } : [])),
  );

  const outcomes = [...settled, ...[...isNew].flatMap((identity) => asNew.get(identity) ?? [])];
  return {
    ids: [...inserted, ...updated].map(({ id }) => id),
    known: settled.flatMap(({ row, latest }) => (latest ? [] : row.id)),
    // One arrival may be a version of several copies of its item, and counts once.
    duplicates: Math.max(
      0,
      outcomes.reduce((sum, { duplicates }) => sum + duplicates, arrived.length - versions.length),
    ),
  };
}

function identify({ source, source_id, owner }: Identity): string {
  return identityOf(source, source_id, owner);
}

function unlessEmpty(history: History): History | null {
  return Object.keys(history).length > 0 ? history : null;
}

/** A body may be large, and is needed only where one view of an item fills the gaps of another. */
async function lockStored({ sql }: Context, groups: Version[][]): Promise<Map<string, Stored>> {
  if (!groups.length) return new Map();
  const wanted = groups.map((group) => {
    const { signal, owner } = group[0] as Version;
    const history = group.find((version) => version.history.gaps)?.history ?? null;
    return { source: signal.source, source_id: signal.id, owner, history };
  });
  const rows = await sql<Stored[]>`
    select stored.* from ${recordset(sql, "signals", wanted)} wanted, lateral (
      select id, source, source_id, owner, kind, title, at, state, fields, hash, history, started, revision,
        case when coalesce(history, wanted.history) is null then '' else body end as body
      from signals
      where source = wanted.source and source_id = wanted.source_id and owner is not distinct from wanted.owner
      for no key update) stored`;
  return new Map(rows.map((row) => [identify(row), row]));
}
