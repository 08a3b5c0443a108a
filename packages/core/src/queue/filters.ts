import { addDays, atWallTime, isClosed, isWholeDay, localDate, tiers } from "@muster/schema";
import type { TaskFilters } from "@muster/schema/operations/task-fields";
import { servesGoal } from "../goals/tasks.ts";
import { requireGoal } from "../goals/tree.ts";
import { loadTeam, type Team } from "../members/team.ts";
import type { Call } from "../operations/call.ts";
import { visible } from "../privacy.ts";
import type { Fragment } from "../store/database.ts";
import { readAssignee } from "../tasks/edit.ts";
import { readDue } from "../tasks/times.ts";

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
