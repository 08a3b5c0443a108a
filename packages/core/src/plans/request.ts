import {
  type CalendarEntry,
  dueWindow,
  limits,
  type PlanRequest,
  type PlanTask,
  takesUnassigned,
} from "@muster/agents/plan/request";
import { addDays, type LocalDate, localDate, type Member, type Plan, tiers } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import type { Team } from "../members/team.ts";
import { visible } from "../privacy.ts";
import { SIGNAL_COLUMNS, type SignalColumns, toSignal } from "../signals/rows.ts";
import type { Context } from "../store/context.ts";
import type { Fragment, Sql } from "../store/database.ts";
import { byRank, openPrerequisites } from "../tasks/find.ts";

/** Of each sort of task, a plan reads no more than this, and it counts the rest no further than `COUNTED`. */
const READ = 200;
const COUNTED = 1000;

export async function loadCalendar(context: Context, from: LocalDate): Promise<CalendarEntry[]> {
  const { sql, now } = context;
  const earliest = addDays([from, localDate(now, "UTC")].sort()[0] as LocalDate, -1);
  const rows = await sql<(SignalColumns & { added_by: string | null })[]>`
    select ${sql([...SIGNAL_COLUMNS])}, added_by from signals
    where kind = 'event' and (last_end is null or last_end >= ${earliest}) order by source, source_id`;
  return rows.map((row) => ({ event: toSignal(row), added_by: row.added_by }));
}

/** The limit is spelled out, since a plan that is reused knows no parameters. */
function best(sql: Sql, tasks: Fragment, limit: number = READ): Fragment {
  return sql`(select id from (${tasks}) tasks order by ${byRank(sql)} limit ${sql.unsafe(String(limit))})`;
}

/** What the planner needs for a member's day, out of the tasks that the context's actor may see. */
export async function loadPlanRequest(
  context: Context,
  day: { team: Team; member: Member; date: LocalDate; calendar: CalendarEntry[]; previous: Plan | null },
): Promise<PlanRequest> {
  const { sql, now } = context;
  const { team, member, date, calendar, previous } = day;
  const { members, settings } = team;
  const unassigned = takesUnassigned(member, members, settings);
  const open = sql`closed_at is null and ${visible(context, "tasks")}`;
  const owners = [sql`assignee = ${member.name}`];
  if (unassigned === "all") owners.push(sql`assignee is null and tier > ${tiers.live}`);
  if (unassigned !== "none") {
    owners.push(sql`tier = ${tiers.live} and (assignee = any(${members.map(({ name }) => name)})) is not true`);
  }
  const isReady = sql`status = 'todo' and holder is null and waiting_on is null and not probably_done
    and (start_at is null or start_at <= ${now}) and cardinality(${openPrerequisites(sql)}) = 0`;
  const due = dueWindow(date);
  const selections = owners.flatMap((owner) => {
    const common = (sort: Fragment): Fragment => sql`select * from tasks where ${owner} and ${open} and ${sort}`;
    // `offset 0` has them found first and then sorted: a walk in rank order would read the whole store for a few.
    const rare = (sort: Fragment): Fragment => sql`${common(sort)} offset 0`;
    return [
      best(sql, common(sql`tier < ${tiers.closed} and ${isReady}`), limits.readyTasks),
      best(sql, common(sql`tier < ${tiers.normal}`)),
      best(sql, rare(sql`due >= ${due.from} and due < ${due.before}`)),
      best(sql, rare(sql`start_at > ${now}`)),
      best(sql, rare(sql`status = 'in_progress'`)),
    ];
  });
  const inPrevious = (previous?.slots ?? []).flatMap(({ task_id }) => (task_id ? taskId.parse(task_id) : []));
  const tasks = await sql<PlanTask[]>`
    with recursive drawn (id) as (
      ${sql`union`.join(selections)}
      union select id from tasks where status = 'in_progress' and holder = ${member.name}
      union select unnest(${inPrevious}::int[])
      union select other from links join drawn on task = drawn.id where kind = 'depends')
    select id, title, status, type, urgency, assignee, due, estimate_minutes, tier, waiting_on, probably_done, opened_at,
      score, start_at, holder, ${openPrerequisites(sql)} as blocked_by
    from tasks where id = any(array(select id from drawn)) and ${open} order by ${byRank(sql)}`;

  const rest = sql`${open} and ${isReady} and id <> all(${tasks.map(({ id }) => id)})`;
  const [{ more }] = await sql<[{ more: number }]>`
    select count(*) as more from (
      ${sql`union all`.join(owners.map((owner) => sql`select from tasks where ${owner} and ${rest}`))} limit ${COUNTED}) rest`;
  return { member, members, settings, date, now, tasks, more, calendar, previous };
}
