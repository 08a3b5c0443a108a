import { BUSY, meetingTitle } from "@muster/agents/plan/day";
import { planDay } from "@muster/agents/plan/plan";
import { type CalendarEntry, dueWindow, type PlanRequest, takesUnassigned } from "@muster/agents/plan/request";
import { planningDate } from "@muster/agents/plan/workday";
import { addDays, type LocalDate, localDate, type Member, type Plan, taskKey } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { record } from "../journal/journal.ts";
import type { Context } from "../runtime/context.ts";
import { asMember, asSystem } from "../runtime/system.ts";
import { toSignal } from "../signals/extract.ts";
import { MAX_FAILURES } from "../tasks/lease.ts";
import { loadTeam, type Team } from "../team.ts";

type StoredEvent = CalendarEntry & { owner: string | null };

export interface Day {
  team: Team;
  member: Member;
  date: LocalDate;
  /** Everyone's events, if they were loaded once for several days. */
  calendar?: StoredEvent[];
}

async function loadCalendar(context: Context, from: LocalDate): Promise<StoredEvent[]> {
  const earliest = addDays([from, localDate(context.now, "UTC")].sort()[0] as LocalDate, -1);
  const rows = await asSystem(context).store.plans.calendarFrom(earliest);
  return rows.map((row) => ({ event: toSignal(row), added_by: row.added_by, owner: row.owner }));
}

function asSeenBy(viewer: string | null, { event, added_by, owner }: StoredEvent): CalendarEntry {
  if (owner === null || owner === viewer) return { event, added_by };
  return { event: { ...event, title: "", body: "" }, added_by, concealed: true };
}

function taskIdsIn(lines: { task_id: string | null }[]): number[] {
  return lines.flatMap(({ task_id }) => (task_id ? taskId.parse(task_id) : []));
}

/** Of the tasks that the actor may see, by key. */
async function titlesOf({ store }: Context, lines: { task_id: string | null }[]): Promise<Map<string, string>> {
  return new Map((await store.queue.titles(taskIdsIn(lines))).map(({ id, title }) => [taskKey(id), title]));
}

/** Another member's plan, without their private tasks and with no title that the actor could not read elsewhere. */
async function concealed(context: Context, plan: Plan, calendar: CalendarEntry[]): Promise<Plan> {
  // A block may have the title that its task had while it was private.
  const titles = await titlesOf(context, plan.slots);
  const meetings = new Set(calendar.map(meetingTitle));
  const slots = plan.slots.flatMap((slot) => {
    if (slot.type === "meeting" && !meetings.has(slot.title)) return { ...slot, title: BUSY };
    const title = slot.task_id === null ? slot.title : titles.get(slot.task_id);
    return title === undefined ? [] : { ...slot, title };
  });
  return { ...plan, slots, overflow: [], at_risk: [], pushed: [], recommendations: [] };
}

const TASK_QUERIES = { none: "ownTasks", live: "ownAndLiveTasks", all: "ownAndUnassignedTasks" } as const;

/** What the planner needs for a member's day, as far as the context's actor may see it. */
export async function requestAsSeen(context: Context, day: Day): Promise<PlanRequest> {
  const { store, actor, now } = context;
  const { member, date } = day;
  const { members, settings } = day.team;
  const finding = asSystem(context).store.plans.find(member.name, date);
  const [[stored = null], events] = await Promise.all([finding, day.calendar ?? loadCalendar(context, date)]);
  const calendar = events.map((event) => asSeenBy(actor, event));
  const previous = stored && actor !== member.name ? await concealed(context, stored, calendar) : stored;
  const { from, before } = dueWindow(date);
  const [names, planned] = [members.map(({ name }) => name), taskIdsIn(previous?.slots ?? [])];
  const query = TASK_QUERIES[takesUnassigned(member, members, settings)];
  const tasks = await store.plans[query](member.name, names, now, from, before, planned, MAX_FAILURES);
  return { member, members, settings, date, now, tasks, more: tasks[0]?.more ?? 0, calendar, previous };
}

/** The member's plan is made anew from the stored one, with their private tasks, and saved if it differs. */
export async function replan(
  context: Context,
  day: Day,
  plan: (request: PlanRequest) => Plan = planDay,
): Promise<Plan> {
  const [member, date] = [day.member.name, day.date];
  await context.store.locks.plan(member);
  const request = await requestAsSeen(asMember(context, member), day);
  const next = plan(request);
  if (JSON.stringify(next) === JSON.stringify(request.previous)) return next;
  await Promise.all([
    context.store.plans.save([{ member, date, plan: next }]),
    record(context, [{ type: "plan.updated", owner: member, data: { member, date } }]),
  ]);
  return next;
}

/** Plans any member's working day anew, and gives what that pushed back, of the tasks that the actor may see. */
export async function refreshPlan(context: Context, team: Team, member: Member): Promise<Plan["pushed"]> {
  const { pushed } = await replan(context, { team, member, date: planningDate(member, team.settings, context.now) });
  const seen = await titlesOf(context, pushed);
  return pushed.filter(({ task_id }) => seen.has(task_id));
}

/** Plans the working day of each person whom these tasks concern, or of everyone, and returns how many. */
export async function planPeople(context: Context, taskIds: number[] | "everyone"): Promise<number> {
  const days = await daysConcerned(context, taskIds);
  for (const day of days) await replan(context, day);
  return days.length;
}

export async function daysConcerned(context: Context, taskIds: number[] | "everyone"): Promise<Day[]> {
  const [team, names] = await Promise.all([
    loadTeam(context),
    taskIds !== "everyone" && asSystem(context).store.plans.holdersOrAssignees(taskIds),
  ]);
  const people = team.members.filter(({ kind }) => kind === "person");
  const concerned = names ? concernedBy(team, people, names) : people;
  if (!concerned.length) return [];
  const calendar = await loadCalendar(context, localDate(context.now, "UTC"));
  const dateOf = (member: Member): LocalDate => planningDate(member, team.settings, context.now);
  return concerned.map((member) => ({ team, member, calendar, date: dateOf(member) }));
}

function concernedBy(team: Team, people: Member[], owners: (string | null)[]): Member[] {
  const names = new Set(owners.map((name) => (name && team.directory(name)) ?? null));
  return people.filter(
    (member) =>
      names.has(member.name) || (names.has(null) && takesUnassigned(member, team.members, team.settings) !== "none"),
  );
}
