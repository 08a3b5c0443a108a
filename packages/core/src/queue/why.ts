import { type Candidate, MusterError, taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { SignalLine } from "@muster/schema/operations/queue";
import { visible } from "../privacy.ts";
import { signalLine } from "../search/search.ts";
import { CHARACTERS_INDEXED } from "../search/terms.ts";
import type { Context } from "../store/context.ts";
import { onePage } from "../store/paging.ts";
import { requireTask } from "../tasks/find.ts";
import { showTask } from "../tasks/view.ts";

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
