import { type Candidate, MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { SignalLine } from "@muster/schema/operations/queue";
import { CHARACTERS_INDEXED } from "../indexing.ts";
import { visible } from "../legacy-sql.ts";
import { onePage } from "../paging.ts";
import type { Context } from "../runtime/context.ts";
import { requireTask } from "../tasks/find.ts";
import { signalLine } from "./search.ts";
import { showTask } from "./view.ts";

export async function whyTask(context: Context, given: number): Promise<Output<"task_why">> {
  const { id } = await requireTask(context, given);
  const merges = await context.sql<{ id: number; merged_into: number; title: string | null; reason: string }[]>`
    select id, merged_into, title, parts ->> 'reason' as reason
    from merges, lateral (select parts -> 'task' ->> 'title' as title, parts ->> 'owner' as owner) merged
    where survivor = ${id} and ${visible(context, "merged")} order by id`;
  return {
    ...(await showTask(context, id)),
    merges: merges.map(({ merged_into, ...merge }) => ({
      ...merge,
      id: taskKey(merge.id),
      into: taskKey(merged_into),
    })),
  };
}

type Placed = { task_id: number | null; data: Candidate };
type Outcome = Output<"signal_why">["items"][number]["outcomes"][number];

function outcomeOf({ task_id, data: { quote, dropped, joined } }: Placed): Outcome {
  if (task_id === null) return { task_id, quote, reason: dropped ?? "It made no task." };
  return {
    task_id: taskKey(task_id),
    quote,
    reason: joined ? `It joined this task: ${joined}.` : "It started this task.",
  };
}

function whyNothing({ kind }: SignalLine, waiting: boolean): string {
  if (kind === "event") return "A calendar event is busy time in the plan, and never a task.";
  return waiting
    ? "Its run has not finished."
    : 'Nothing in it asks for work, or it was set aside: see "muster rejects".';
}

export async function whySignal(context: Context, { id, source }: Parsed<"signal_why">): Promise<Output<"signal_why">> {
  const { sql } = context;
  const rows = await sql<(SignalLine & { body: string; placed: Placed[]; waiting: boolean })[]>`
    select ${signalLine(sql)}, left(body, ${CHARACTERS_INDEXED}) as body,
      exists (select from runs where runs.id = run_id and status <> 'completed') as waiting,
      to_json(array(
        select json_build_object('task_id', task_id, 'data', data) from candidates
        where signal_id = signals.id order by task_id, slot)) as placed
    from signals where source_id = ${id} ${source ? sql`and source = ${source}` : sql``} and ${visible(context, "signals")}
    order by source limit 50`;
  if (!rows.length) {
    throw new MusterError(
      "not_found",
      `No signal has the id "${id}". Find it with "muster search", or see "muster rejects".`,
    );
  }
  return onePage(
    rows.map(({ placed, waiting, ...signal }) => ({
      ...signal,
      outcomes: placed.length
        ? placed.map(outcomeOf)
        : [{ task_id: null, quote: "", reason: whyNothing(signal, waiting) }],
    })),
  );
}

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
