// Erases stored signals, and the copies that the rest of the store has made of their words.
import { type Result, taskKey } from "@muster/schema";
import type { MergedParts, SignalRow } from "@muster/schema/tables";
import { chunk, difference, omit, uniq } from "es-toolkit";
import { endsOf } from "../fusion/links.ts";
import { detachSignal } from "../fusion/merge.ts";
import { record } from "../journal/journal.ts";
import type { Context, SystemContext } from "../runtime/context.ts";
import { ERASED_ANSWER } from "../runtime/idempotency.ts";
import { asSystem } from "../runtime/system.ts";
import { judgeTasks, TASKS_IN_A_SLICE } from "../tasks/judge.ts";
import type { OwnFields } from "../tasks/own-fields.ts";
import { deleteTasks, markStale, updateTasks } from "../tasks/update.ts";
import { MORNING_PLAN } from "../webhooks/morning.ts";

type Forgotten = Pick<SignalRow, "id" | "source" | "source_id" | "owner" | "kind" | "title" | "added_by">;

/** The tasks that held a forgotten signal. */
interface Affected {
  erased: number[];
  changed: number[];
  /** Merged into one of the others. */
  merged: number[];
  /** Shared tasks to which a private signal added nothing. */
  linked: number[];
}

/** A model may have put a quote in other words, so a report that read the signals goes whole, with its attached copy. */
const ERASED_REPORT: Result = {
  outcome: "FORGOTTEN",
  answer: "This report drew on a signal that has been forgotten, so it was erased. Ask again.",
  ...{ made_by: "rules", citations: [], warnings: [], critique: null, safety: null, evaluation: null },
};

/** Takes signals that the actor may see, and erases their shared copies too. The caller holds the fusion lock. */
export async function eraseSignals(given: Context, named: number[]): Promise<Affected & { signals: Forgotten[] }> {
  const context = asSystem(given);
  const { forget } = context.store;
  const signals = await forget.lockWithCopies(named);
  const ids = signals.map(({ id }) => id);
  const affected = await eraseFromTasks(context, ids, new Set(signals.map(({ title }) => title)));
  await forget.deleteSignals(ids);

  const { erased, changed, merged, linked } = affected;
  const tasks = [...erased, ...changed, ...merged];
  await forget.eraseFromJournal(tasks, linked, tasks.map(taskKey), MORNING_PLAN);
  await eraseFromPlans(context, tasks, signals);
  await updateTasks(context, await forget.eraseReports(ids, tasks, ERASED_REPORT));
  await forget.eraseQuotes(ids, tasks, changed, [...tasks, ...linked].map(taskKey), ERASED_ANSWER);
  await markStale(context, [...erased, ...(await forget.deleteSimilars(tasks))]);
  return { ...affected, signals };
}

/** Tasks that were made of these signals alone go. Those with other signals are derived anew from them. */
async function eraseFromTasks(context: SystemContext, signals: number[], titles: Set<string>): Promise<Affected> {
  const holders = await context.store.forget.deleteCandidates(signals);
  const held = holders.map(({ id }) => id);
  const shaped = holders.filter((task) => task.shaped).map(({ id }) => id);
  const erased = await context.store.forget.emptyTasks(shaped);
  const changed = difference(shaped, erased);
  const merged = await eraseFromMerges(context, held, new Set(signals), titles);
  const neighbours = await eraseTasks(context, erased);
  for (const batch of chunk(uniq([...changed, ...neighbours]), TASKS_IN_A_SLICE)) {
    const changes = batch.map((id) => ({ id, edit: (task: OwnFields) => withoutTitle(task, titles) }));
    await updateTasks(context, changes);
    await judgeTasks(context, batch);
  }
  return { erased, changed, merged, linked: difference(held, shaped) };
}

/** A task that was added by hand has its signal's title as an override, which a merge passes on. */
function withoutTitle<Task extends OwnFields>(task: Task, titles: Set<string>): Task {
  const { title } = task.overrides;
  return title && titles.has(title) ? { ...task, overrides: omit(task.overrides, ["title"]) } : task;
}

/** A merge keeps both tasks as they were. Their derived words go, since an unmerge derives them anew. */
async function eraseFromMerges(
  { store }: SystemContext,
  survivors: number[],
  signals: Set<number>,
  titles: Set<string>,
): Promise<number[]> {
  const merges = await store.forget.mergesInto(survivors);
  const wordless = {
    title: "",
    description: null,
    labels: [],
    subjects: null,
    details: null,
    assignee: null,
    offered_to: null,
    waiting_on: null,
    notice: null,
  };
  const blank = (task: MergedParts["task"]): MergedParts["task"] =>
    task && { ...withoutTitle(task, titles), ...wordless };
  const rows = merges.map(({ id, parts }) => ({
    id,
    parts: {
      ...{ ...parts, task: blank(parts.task), survivor: blank(parts.survivor), reason: "forgotten" },
      candidates: parts.candidates.filter(({ signal_id }) => !signals.has(signal_id)),
    },
  }));
  await store.forget.updateMerges(rows);
  return merges.map(({ id }) => id);
}

/** Returns the tasks that were linked to these. */
async function eraseTasks(context: SystemContext, ids: number[]): Promise<number[]> {
  const { forget } = context.store;
  // Someone's private request that had joined one of them is still their work.
  const requests = await forget.requestsIn(ids);
  const linked = endsOf(await forget.linksOf(ids));
  const gone = await deleteTasks(context, ids);
  for (const request of requests) await detachSignal(context, request.task_id, request);
  await forget.releaseFrom(ids);
  const events = gone.map((task) => ({ type: "task.erased", ...task }));
  await record(context, events);
  return difference(linked, ids);
}

async function eraseFromPlans({ store }: SystemContext, tasks: number[], signals: Forgotten[]): Promise<void> {
  const keys = new Set<string | null>(tasks.map(taskKey));
  const meetings = new Set(signals.filter(({ kind }) => kind === "event").map(({ title }) => title));
  const erased = (await store.forget.plans()).flatMap(({ plan, ...row }) => {
    const slots = plan.slots.filter(
      ({ type, task_id, title }) => !keys.has(task_id) && !(type === "meeting" && meetings.has(title)),
    );
    const isNoted = [...plan.overflow, ...plan.at_risk, ...plan.pushed].some(({ task_id }) => keys.has(task_id));
    if (slots.length === plan.slots.length && !isNoted) return [];
    return { ...row, plan: { ...plan, slots, overflow: [], at_risk: [], pushed: [], recommendations: [] } };
  });
  await store.plans.save(erased);
}
