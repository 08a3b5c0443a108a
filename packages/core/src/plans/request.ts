import {
  type CalendarEntry,
  dueWindow,
  limits,
  type PlanRequest,
  type PlanTask,
  takesUnassigned,
} from "@muster/agents/plan/request";
import { addDays, type LocalDate, localDate, type Member, MORE_COUNTED, type Plan, tiers } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { type Fragment, literal, visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { SIGNAL_COLUMNS, type SignalColumns, toSignal } from "../signals/rows.ts";
import { byRank, openPrerequisites, prerequisitesOf } from "../tasks/find.ts";
import { MAX_FAILURES } from "../tasks/lease.ts";
import type { Team } from "../team.ts";

/** Of each sort of task, a plan reads no more than this. */
const READ = 200;

export type StoredEvent = CalendarEntry & { owner: string | null };

/** Everyone's events, since a private one takes the time of those who attend it. */
export async function loadCalendar(context: Context, from: LocalDate): Promise<StoredEvent[]> {
  const { sql, now } = context;
  const earliest = addDays([from, localDate(now, "UTC")].sort()[0] as LocalDate, -1);
  const rows = await sql<(SignalColumns & Omit<StoredEvent, "event">)[]>`
    select ${sql([...SIGNAL_COLUMNS])}, added_by, owner from signals
    where kind = 'event' and not unlisted and (last_end is null or last_end >= ${earliest}) order by source, source_id`;
  return rows.map((row) => ({ event: toSignal(row), added_by: row.added_by, owner: row.owner }));
}

function asSeenBy(viewer: string | null, { event, added_by, owner }: StoredEvent): CalendarEntry {
  if (owner === null || owner === viewer) return { event, added_by };
  return { event: { ...event, title: "", body: "" }, added_by, concealed: true };
}

/** What the planner needs for a member's day, out of the tasks and titles that the context's actor may see. */
export async function loadPlanRequest(
  context: Context,
  day: { team: Team; member: Member; date: LocalDate; calendar: StoredEvent[]; previous: Plan | null },
): Promise<PlanRequest> {
  const { sql, now } = context;
  const { team, member, date, previous } = day;
  const calendar = day.calendar.map((event) => asSeenBy(context.actor, event));
  const { members, settings } = team;
  const unassigned = takesUnassigned(member, members, settings);
  const open = sql`closed_at is null and ${visible(context, "tasks")}`;
  // Only with the assignee first does Postgres see that its index has the tasks of nobody in rank order.
  const byAssignee = sql`assignee, ${byRank(sql)}`;
  const shares = [{ whose: sql`assignee = ${member.name}`, order: byAssignee }];
  if (unassigned === "all")
    shares.push({ whose: sql`assignee is null and tier > ${literal(sql, tiers.live)}`, order: byAssignee });
  if (unassigned !== "none") {
    const isOfNoMember = sql`(assignee = any(${members.map(({ name }) => name)})) is not true`;
    shares.push({ whose: sql`tier = ${literal(sql, tiers.live)} and ${isOfNoMember}`, order: byRank(sql) });
  }
  const isToDo = sql`tier < ${literal(sql, tiers.backlog)} and status = 'todo' and not probably_done
    and (start_at is null or start_at <= ${now})`;
  // One that agents keep failing at is on offer to nobody, but is still its owner's to plan.
  const isReady = sql`${isToDo} and (offered_to is not null or (failures >= ${MAX_FAILURES}
    and holder is null and waiting_on is null and cardinality(${openPrerequisites(sql)}) = 0))`;
  const due = dueWindow(date);
  const rareSorts = [
    sql`due >= ${due.from} and due < ${due.before}`,
    sql`start_at > ${now}`,
    sql`status = 'in_progress'`,
  ];
  const selections = shares.flatMap(({ whose, order }) => {
    const best = (table: string, sort: Fragment, limit: number = READ): Fragment => sql`(
      select id from ${sql(table)} tasks where ${whose} and ${open} and ${sort}
      order by ${order} limit ${literal(sql, limit)})`;
    return [
      best("tasks", isReady, limits.readyTasks),
      best("tasks", sql`tier < ${literal(sql, tiers.normal)}`),
      ...rareSorts.map((sort) => best("rare", sort)),
    ];
  });
  const inPrevious = (previous?.slots ?? []).flatMap(({ task_id }) => (task_id ? taskId.parse(task_id) : []));
  const undrawn = shares.map(
    ({ whose }) => sql`
      select from tasks
      where ${whose} and ${open} and ${isToDo} and offered_to is not null and id not in (select id from drawn)`,
  );
  // The rare sorts are found through their own indexes: a walk in rank order would read the whole store for a few.
  // An array hides how many are drawn, or Postgres would clear megabytes for the prerequisites that it expects.
  const tasks = await sql<(PlanTask & { more: number })[]>`
    with recursive rare as materialized (
      select id, assignee, owner, closed_at, tier, score, opened_at, due, start_at, status from tasks
      where closed_at is null and (${sql`or`.join(rareSorts)})),
    drawn (id) as (
      select unnest(${inPrevious}::int[] || array(
        ${sql`union all`.join(selections)}
        union all select id from tasks where status = 'in_progress' and holder = ${member.name}))
      union select unnest(${prerequisitesOf(sql, sql`drawn.id`)}) from drawn)
    select id, title, status, type, urgency, assignee, due, estimate_minutes, tier, waiting_on, probably_done, opened_at,
      score, start_at, holder, ${openPrerequisites(sql)} as blocked_by,
      (select count(*) from (${sql`union all`.join(undrawn)} limit ${literal(sql, MORE_COUNTED)}) rest) as more
    from tasks where id = any(array(select id from drawn)) and ${open} order by ${byRank(sql)}`;
  return { member, members, settings, date, now, tasks, more: tasks[0]?.more ?? 0, calendar, previous };
}
