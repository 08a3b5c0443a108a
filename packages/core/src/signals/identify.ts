import { identify, type Known, mayBeRenamed, namesOfComment } from "@muster/agents/ingest/identify";
import type { Version } from "@muster/agents/ingest/ingest";
import { readDelivery } from "@muster/connectors";
import type { SignalRow } from "@muster/schema/tables/signals";
import { difference, pick, uniq, uniqBy } from "es-toolkit";
import { lock, updateRows } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

type Stored = Known & { row: number };
type Row = Pick<SignalRow, "id" | "source" | "source_id" | "owner" | "title" | "at" | "stable" | "names" | "fields">;

/** Gives versions the ids of the stored items that they are versions of, and stores the names and ids that those gain. */
export async function identifyStored(context: Context, arrived: Version[], zone: string): Promise<Version[]> {
  const { sql } = context;
  const movable = arrived.filter(mayBeRenamed);
  if (!movable.length) return arrived;
  const identified = movable.filter(({ stable }) => stable);
  // Or two branches could each store one item, under its old name and its new one.
  for (const source of uniq(identified.map(({ signal }) => signal.source)).sort()) await lock(sql, "identity", source);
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

  const { versions, learned } = identify(
    arrived,
    uniqBy([...items, ...comments], ({ row }) => row),
  );
  const rows = learned.map(({ row, stable = null, names }) => ({
    id: row,
    stable,
    names: names.length ? names : null,
  }));
  await updateRows(sql, "signals", rows);
  return versions;
}

/** Each key is looked up by itself, since a plan that was made for a small table is kept when it has grown. */
async function loadKnown({ sql }: Context, versions: Version[], names: string[]): Promise<Stored[]> {
  const sources = uniq(versions.map(({ signal }) => signal.source));
  const ids = versions.flatMap(({ stable }) => stable?.id ?? []);
  const rows = await sql<Row[]>`
    select id, source, source_id, owner, title, at, stable, names, fields from signals where id = any(array(
      select unnest(array(select id from signals where source = wanted_source and source_id = name))
      from unnest(${sources}::text[]) wanted_source, unnest(${uniq(names)}::text[]) name
      union all select id from signals where names is not null and names && ${names}::text[]
      union all select unnest(array(select id from signals where stable is not null and stable ->> 'id' = stable_id))
      from unnest(${ids}::text[]) stable_id))
    order by id`;
  return rows.map(({ id, source_id, stable, names, fields, ...rest }) => ({
    ...{ ...rest, ...pick(fields, ["created", "name", "namesake", "private"]) },
    ...{ row: id, id: source_id, stable: stable ?? undefined, names: names ?? [] },
  }));
}

/**
 * An item that was stored with no stable id may have moved before it is seen again, and then no name leads to it. Its
 * record still holds the id, so those that were made at the same moment as one of these versions are read again.
 */
async function recoverStableIds({ sql }: Context, versions: Version[], zone: string): Promise<void> {
  if (!versions.length) return;
  const sources = uniq(versions.map(({ signal }) => signal.source));
  // Some webhooks leave out the milliseconds that their API gives. A check has no such time.
  const moments = uniq(versions.map(({ signal }) => signal.created?.slice(0, 19) ?? ""));
  const rows = await sql<(Pick<SignalRow, "id" | "source_id"> & { raw: Uint8Array })[]>`
    select stored.* from unnest(${sources}::text[]) wanted_source, unnest(${moments}::text[]) moment, lateral (
      select id, source_id, raw from signals
      where stable is null and raw is not null and kind in ('issue', 'pull_request', 'alert')
        and source = wanted_source and coalesce(left(fields ->> 'created', 19), '') = moment
        and substring(raw for 1) = '{' and (kind <> 'alert' or state = 'open')
      for no key update) stored`;
  const recovered = [];
  for (const { id, source_id, raw } of rows) {
    const { signals } = await readDelivery({ name: source_id, bytes: raw, hints: { format: "json" } }, { zone });
    const stable = signals.find(({ signal }) => signal.id === source_id)?.provenance?.stable;
    if (stable) recovered.push({ id, stable });
  }
  await updateRows(sql, "signals", recovered);
}
