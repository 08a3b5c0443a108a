import { type SharedMessage, withoutSharedRepeats } from "@muster/agents/ingest/guarded";
import type { Version } from "@muster/agents/ingest/ingest";
import { recordset } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

/** Leaves out the private messages that the team has already. */
export async function dropSharedRepeats({ sql }: Context, versions: Version[]): Promise<Version[]> {
  const wanted = versions.flatMap(({ guarded, signal }) =>
    guarded ? { source: signal.source, source_id: signal.id } : [],
  );
  if (!wanted.length) return versions;
  const shared = await sql<SharedMessage[]>`
    select stored.* from ${recordset(sql, "signals", wanted)} wanted, lateral (
      select source, source_id as id, at from signals
      where source = wanted.source and source_id = wanted.source_id and owner is null limit 1) stored`;
  return withoutSharedRepeats(versions, shared);
}
