import type { Output } from "@muster/schema/operations/index";
import { visible } from "../privacy.ts";
import type { Context } from "../store/context.ts";
import { onePage } from "../store/paging.ts";
import { requireTask } from "../tasks/find.ts";

const PASSAGES = 10;
/** Characters on each side of a quote. */
const AROUND = 600;

/** A quote from a title has the body's opening words after it. */
export async function passagesOf(context: Context, given: number): Promise<Output<"task_passages">> {
  const { sql } = context;
  const { id } = await requireTask(context, given);
  const rows = await sql<Output<"task_passages">["items"]>`
    select source, source_id as id, signals.kind, fields ->> 'author' as author, fields ->> 'url' as url, at, quote,
      case when place = 0 and title = quote then '' else left(title, 500) end as title,
      case when place > ${AROUND} + 1 then '…' else '' end || right(left(body, greatest(place - 1, 0)), ${AROUND}) as before,
      left(rest, ${AROUND}) || case when length(rest) > ${AROUND} then '…' else '' end as after
    from (
      select signal_id, slot, data ->> 'quote' as quote from candidates
      where task_id = ${id} and ${visible(context, "candidates")} order by signal_id, slot limit ${PASSAGES}) quoted
    join signals on signals.id = signal_id and ${visible(context, "signals")},
      lateral (select strpos(body, quote) as place offset 0) found,
      lateral (
        select case when place > 0 then substr(body, place + length(quote), ${AROUND} + 1)
          when body = '' then '' else E'\\n\\n' || left(body, ${AROUND}) end as rest) following
    order by at, signal_id, slot`;
  return onePage(rows);
}
