import { type Goal, goalKey, MusterError, taskKey } from "@muster/schema";
import { goalId } from "@muster/schema/operations/contract";
import type { goalOperations } from "@muster/schema/operations/plans";
import type { UndoEntry } from "@muster/schema/tables";
import { OPEN, servingGoal } from "../filter/resolve.ts";
import { record } from "../journal/journal.ts";
import { pageFrom, readNumberCursor } from "../paging.ts";
import { chainOf, requireGoal, rollUp, withGoal } from "../queue/goals.ts";
import { listTasks } from "../queue/view.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { lockTask } from "../tasks/find.ts";
import { updateTasks } from "../tasks/update.ts";
import { recordUndo } from "./change.ts";

async function ownGoalOf(call: Call, task: number): Promise<number | null> {
  const { goal_source, goal_chain } = await withGoal(call, { id: taskKey(task) });
  return goal_source === "direct" ? goalId.parse(goal_chain[0]?.id) : null;
}

/** Sets or removes the goal of a task that the caller has locked. */
async function linkGoal(call: Call, task: number, to: number | null): Promise<void> {
  const from = await ownGoalOf(call, task);
  if (from === to) return;
  await call.store.goals.link([{ task_id: task, goal_id: to }]);
  const changes = { goal: { from: from && goalKey(from), to: to && goalKey(to) } };
  await updateTasks(call, [{ id: task, event: { data: { changes } } }]);
  await recordUndo(call, task, [{ did: "goal", from, to }]);
}

export async function takeBackGoal(call: Call, task: number, { from, to }: UndoEntry & { did: "goal" }): Promise<void> {
  if ((await ownGoalOf(call, task)) !== to) throw new MusterError("conflict", "Its goal has changed since.");
  await linkGoal(call, task, from);
}

const TASKS_SHOWN = 10;

/** The caller holds the lock on goals, so two moves cannot race to close a cycle. */
async function refuseCycle(call: Call, id: number, parent: number): Promise<void> {
  await requireGoal(call, parent);
  const above = (await chainOf(call, parent)).map((goal) => goal.id);
  const self = goalKey(id);
  if (!above.includes(self)) return;
  const cycle = [self, ...above.slice(0, above.indexOf(self) + 1)];
  throw new MusterError("cycle", `A goal cannot lie under itself: ${cycle.join(" → ")}.`, { cycle });
}

export const goalHandlers: Handlers<typeof goalOperations> = {
  async goal_add(call, { title, why = "", status = "active", parent = null }) {
    if (parent !== null) await requireGoal(call, parent);
    const fields = { title, why, status, parent };
    const [{ id }] = (await call.store.goals.insert([fields])) as [{ id: number }];
    const [goal] = (await rollUp(call, [{ id, ...fields }])) as [Goal];
    await record(call, [{ type: "goal.created", data: { id: goal.id, title, parent: goal.parent } }]);
    return goal;
  },

  async goal_edit(call, { id, ...edit }) {
    await call.store.locks.goals();
    const stored = await requireGoal(call, id);
    if (typeof edit.parent === "number") await refuseCycle(call, id, edit.parent);
    const edited = { ...stored, ...edit };
    await call.store.goals.update([edited]);
    const [before, goal] = (await rollUp(call, [stored, edited])) as [Goal, Goal];
    const fields = (["title", "why", "status", "parent"] as const).filter((field) => before[field] !== goal[field]);
    const changes = Object.fromEntries(fields.map((field) => [field, { from: before[field], to: goal[field] }]));
    if (fields.length) await record(call, [{ type: "goal.updated", data: { id: goal.id, changes } }]);
    return goal;
  },

  async goal_list(call, { status, limit, cursor }) {
    const rows = await call.store.goals.list(status, readNumberCursor(cursor, 0), limit + 1);
    const page = pageFrom(rows, limit, ({ id }) => id);
    return { ...page, items: await rollUp(call, page.items) };
  },

  async goal_show(call, { id }) {
    const rows = [await requireGoal(call, id), ...(await call.store.goals.children(id))];
    const [goal, ...children] = (await rollUp(call, rows)) as [Goal, ...Goal[]];
    const open = await listTasks(call, { all: [OPEN, await servingGoal(call, id)] }, { limit: TASKS_SHOWN });
    return { ...goal, ancestors: (await chainOf(call, id)).slice(1), children, tasks: open.items };
  },

  async goal_link(call, { task, goal }) {
    const { id } = await lockTask(call, task);
    if (goal !== null) await requireGoal(call, goal);
    await linkGoal(call, id, goal);
    return withGoal(call, { id: taskKey(id) });
  },
};
