import { addDays, atWallTime, isClosed, isWholeDay, localDate, tiers } from "@muster/schema";
import type { queueOperations } from "@muster/schema/operations/queue";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import { readAssignee } from "../edits/edit.ts";
import { type Fragment, visible } from "../legacy-sql.ts";
import type { Call, Handlers } from "../runtime/call.ts";
import { requireTask } from "../tasks/find.ts";
import { readDue } from "../tasks/times.ts";
import { loadTeam, type Team } from "../team.ts";
import { digest } from "./digest.ts";
import { requireGoal, servesGoal, withGoals } from "./goals.ts";
import { inbox } from "./inbox.ts";
import { bestReady } from "./ready.ts";
import { search } from "./search.ts";
import { afterCursor, listTasks, showTask } from "./view.ts";
import { passagesOf, whySignal, whyTask } from "./why.ts";

export const queueHandlers: Handlers<typeof queueOperations> = {
  task_list: async (call, { limit, cursor, ...filters }) =>
    listTasks(call, (await filtered(call, filters)).condition, { limit, cursor }),
  async task_next(call, { limit, cursor }) {
    const ready = call.sql`id = any(array(${bestReady(call, limit + 1, afterCursor(call, cursor))}))`;
    const page = await listTasks(call, ready, { limit });
    return { ...page, items: await withGoals(call, page.items) };
  },
  task_show: async (call, { id }) => showTask(call, (await requireTask(call, id)).id),
  task_search: search,
  task_digest: digest,
  task_why: (call, { id }) => whyTask(call, id),
  task_passages: (call, { id }) => passagesOf(call, id),
  signal_why: whySignal,
  inbox,
};

function dueBy({ sql, now }: Call, { settings: { zone } }: Team, time: string): Fragment {
  const due = readDue(time, { now, zone });
  const end = isWholeDay(due) ? atWallTime(addDays(due, 1), zone) : due;
  const day = localDate(due, zone);
  return sql`due is not null and case when length(due) = 10 then due <= ${day} else due < ${end} end`;
}

/** A condition on `tasks`, wrapped since awaiting it would run it. Without `all` or a status, only open ones meet it. */
export async function filtered(call: Call, filters: TaskFilters): Promise<{ condition: Fragment }> {
  const { sql } = call;
  const { all, status, assignee, label, source, urgency, kind, due, parent, goal } = filters;
  const team = await loadTeam(call);
  if (goal !== undefined) await requireGoal(call, goal);
  const isOpen = status ? !isClosed(status) : !all;
  const conditions = [
    isOpen ? sql`tier < ${tiers.closed} and closed_at is null` : sql`true`,
    status && sql`status = ${status} ${isOpen ? sql`` : sql`and tier = ${tiers.closed}`}`,
    assignee && (assignee === "none" ? sql`assignee is null` : sql`assignee = ${readAssignee(call, team, assignee)}`),
    label && sql`${label} = any(labels)`,
    source &&
      sql`exists (
        select from candidates join signals on signals.id = signal_id
        where task_id = tasks.id and source = ${source} and ${visible(call, "candidates")})`,
    urgency && sql`urgency = ${urgency}`,
    kind && sql`kind = ${kind}`,
    due && dueBy(call, team, due),
    parent !== undefined && sql`parent = ${parent}`,
    goal !== undefined && servesGoal(sql, goal),
  ];
  return { condition: sql` and `.join(conditions.filter((condition) => typeof condition === "object")) };
}
