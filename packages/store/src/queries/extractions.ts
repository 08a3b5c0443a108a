import { candidates, type ExtractionRow, extractions } from "@muster/schema/tables";
import { and, eq, isNotNull, sql } from "drizzle-orm";
import { anyOf, ifGiven, recordset, selectFrom } from "../builder.ts";
import type { Ids, Int, Maybe, Param, Texts } from "../params.ts";
import { column, command, rows } from "../statement.ts";
import { selectData } from "./candidates.ts";

export const member = {};

type Taken = { signal_id: number; part: number; revision: number | null };

const isPlaced = (signal: Int) => and(eq(candidates.signal_id, signal), isNotNull(candidates.task_id));

export const system = {
  /** The lock keeps a signal from being forgotten between this check and that of the foreign key. */
  insertUnlessForgotten: command(
    (found: Param<ExtractionRow[]>) => sql`
    insert into extractions select found.* from ${recordset(extractions, found)} found
    where (select true from signals where id = signal_id for key share) on conflict do nothing`,
  ),
  /**
   * Of each signal, the next part of the last version that the run brought. `in_parts`: this version or the one before
   * has too many candidates for one transaction.
   */
  next: rows(
    (run: Int, partSize: Int) => sql<ExtractionRow & { in_parts: boolean }>`
    select *, parts > 1 or (revision > 1 and (
      select true from candidates where signal_id = next.signal_id offset ${partSize} limit 1) is true) as in_parts
    from (select distinct on (signal_id) * from extractions where run_id = ${run} order by signal_id, revision desc, read_at desc, part) next`,
  ),
  part: rows(
    (run: Int, signal: Int, revision: Int, readAt: Int, part: Int) => sql<ExtractionRow>`
    select * from extractions
    where (run_id, signal_id, revision, read_at, part) = (${run}, ${signal}, ${revision}, ${readAt}, ${part})`,
  ),
  /** `revision` is null unless it is still the signal's latest, and no later reading of it has been placed. */
  take: rows(
    (run: Maybe<number>, signals: Ids, part: Maybe<number>) => sql<Taken>`
    delete from extractions
    where run_id = ${run} and signal_id = any(${signals}::bigint[]) and ${ifGiven(part, "int", eq(extractions.part, part))}
    returning signal_id, part, (
      select revision from signals where id = signal_id and revision = extractions.revision and (read_at = 0 or not exists (
        select from candidates where signal_id = id and (data -> 'marks' ->> 'read_at')::bigint > read_at)))`,
  ),
  placedSlots: column((signal: Int) => selectFrom(candidates, "slot").where(isPlaced(signal))),
  placedIfLatest: column((signal: Int, revision: Int, slots: Texts) => {
    const isLatest = sql`(select revision from signals where id = ${signal}) = ${revision}`;
    return selectData(isPlaced(signal), anyOf(candidates.slot, slots), isLatest);
  }),
};
