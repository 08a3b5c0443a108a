import { summarize } from "@muster/agents/task-view";
import { type Candidate, MusterError, taskKey } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import type { queueOperations, SignalLine } from "@muster/schema/operations/queue";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import { termOf } from "@muster/schema/question";
import type { Condition } from "@muster/store/task-conditions";
import { mapValues } from "es-toolkit";
import { readFilter, servingGoal } from "../filter/resolve.ts";
import { CHARACTERS_INDEXED } from "../indexing.ts";
import { onePage } from "../paging.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { MAX_FAILURES, offersFor } from "../tasks/lease.ts";
import { readTime, teamClock } from "../tasks/times.ts";
import { requireGoal, withGoals } from "./goals.ts";
import { search } from "./search.ts";
import { listTasks, pageByRank, showTask } from "./view.ts";

function keyed<Row extends { id: number }>(row: Row): Omit<Row, "id"> & { id: string } {
  return { ...row, id: taskKey(row.id) };
}

/** Without `all` or a status, only open tasks pass. */
async function conditionOf(call: Call, filters: TaskFilters): Promise<Condition | undefined> {
  const { all, where, due, goal, parent, ...named } = filters;
  if (Object.values(filters).every((value) => value === undefined)) return undefined;
  if (goal !== undefined) await requireGoal(call, goal);
  const terms = Object.entries({ ...named, parent: parent && taskKey(parent) }).filter(([, value]) => value);
  const text = [...terms.map(([field, value]) => termOf(field, value as string)), due && termOf("due", due, "<=")];
  const namesStatus = all === true || named.status !== undefined;
  return {
    all: [
      await readFilter(call, where ?? "", namesStatus),
      await readFilter(call, text.filter(Boolean).join(" "), true),
      ...(goal === undefined ? [] : [await servingGoal(call, goal)]),
    ],
  };
}

type Outcome = Output<"signal_why">["items"][number]["outcomes"][number];

function outcomeOf({ task_id, data }: { task_id: number | null; data: Candidate }): Outcome {
  const { quote, dropped, joined, withdrawn } = data;
  if (task_id === null) return { task_id, quote, reason: dropped ?? "It made no task." };
  const reason = joined ? `It joined this task: ${joined}.` : "It started this task.";
  return { task_id: taskKey(task_id), quote, reason: withdrawn ?? reason };
}

function whyNothing({ kind }: SignalLine, waiting: boolean): string {
  if (kind === "event") return "A calendar event is busy time in the plan, and never a task.";
  return waiting
    ? "Its run has not finished."
    : 'Nothing in it asks for work, or it was set aside: see "muster rejects".';
}

export const queueHandlers: Handlers<typeof queueOperations> = {
  task_list: async (call, { limit, cursor, ...filters }) =>
    listTasks(call, await conditionOf(call, filters), { limit, cursor }),

  async task_next(call, paging) {
    const { store, caller, now } = call;
    const page = await pageByRank(paging, (after, limit) => store.queue.ready(offersFor(caller), now, after, limit));
    return { ...page, items: await withGoals(call, page.items.map(summarize)) };
  },

  task_show: async (call, { id }) => showTask(call, (await requireTask(call, id)).id),

  task_search: search,

  async task_digest(call, { since: given, limit }) {
    const since = readTime(given, await teamClock(call), "back");
    const { counts, ...lists } = await call.store.queue.digest(since, offersFor(call.caller), call.now, limit);
    return { since, counts, ...mapValues(lists, (lines) => lines.map(keyed)) };
  },

  async task_why(call, given) {
    const { id } = await requireTask(call, given.id);
    const merges = (await call.store.queue.mergesInto(id)).map(({ merged_into, ...merge }) => ({
      ...keyed(merge),
      into: taskKey(merged_into),
    }));
    return { ...(await showTask(call, id)), merges };
  },

  task_passages: async (call, { id }) => onePage(await call.store.search.passages((await requireTask(call, id)).id)),

  async signal_why({ store }, { id, source }) {
    const rows = await store.search.signalsNamed(id, source, CHARACTERS_INDEXED);
    if (!rows.length) {
      const message = `No signal has the id "${id}". Find it with "muster search", or see "muster rejects".`;
      throw new MusterError("not_found", message);
    }
    return onePage(
      rows.map(({ placed, waiting, ...signal }) => ({
        ...signal,
        outcomes: placed.length
          ? placed.map(outcomeOf)
          : [{ task_id: null, quote: "", reason: whyNothing(signal, waiting) }],
      })),
    );
  },

  async inbox({ store, now }, { need, ...paging }) {
    const page = await pageByRank(paging, (after, limit) => store.queue.inbox(need, now, MAX_FAILURES, after, limit));
    const items = page.items.map(({ needs, quote, duplicates, ...task }) => ({
      ...summarize(task),
      needs,
      quote,
      duplicates: duplicates.map(keyed),
    }));
    return { ...page, items };
  },
};
