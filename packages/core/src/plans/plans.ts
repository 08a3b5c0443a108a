import { planDay } from "@muster/agents/plan/plan";
import { type PlanRequest, takesUnassigned } from "@muster/agents/plan/request";
import { planningDate } from "@muster/agents/plan/workday";
import { type LocalDate, localDate, type Member, type Plan, taskKey } from "@muster/schema";
import { taskId } from "@muster/schema/operations/contract";
import { record } from "../journal/journal.ts";
import { lock, upsertRows, visible } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { asMember } from "../runtime/system.ts";
import { loadTeam, type Team } from "../team.ts";
import { loadCalendar, loadPlanRequest, type StoredEvent } from "./request.ts";

export interface Day {
  team: Team;
  member: Member;
  date: LocalDate;
  calendar: StoredEvent[];
}

async function storedPlan({ sql }: Context, { member, date }: Day): Promise<Plan | null> {
  const [stored] = await sql<{ plan: Plan }[]>`select plan from plans where member = ${member.name} and date = ${date}`;
  return stored?.plan ?? null;
}

/** The member's plan is made anew from the stored one, with their private tasks, and saved if it differs. */
export async function replan(
  context: Context,
  day: Day,
  plan: (request: PlanRequest) => Plan = planDay,
): Promise<Plan> {
  const { member, date } = day;
  const [, previous] = await Promise.all([lock(context.sql, "plan", member.name), storedPlan(context, day)]);
  const next = plan(await loadPlanRequest(asMember(context, member.name), { ...day, previous }));
  if (JSON.stringify(next) === JSON.stringify(previous)) return next;
  await Promise.all([
    upsertRows(context.sql, "plans", ["member", "date"], [{ member: member.name, date, plan: next }]),
    record(context, [{ type: "plan.updated", owner: member.name, data: { member: member.name, date } }]),
  ]);
  return next;
}

/** A request for the plan as the context's actor may see it. A block for another's private task is left out. */
export async function requestAsSeen(context: Context, day: Day): Promise<PlanRequest> {
  const stored = await storedPlan(context, day);
  if (!stored || context.actor === day.member.name) return loadPlanRequest(context, { ...day, previous: stored });
  const ids = [...stored.slots, ...stored.pushed].flatMap(({ task_id }) => (task_id ? taskId.parse(task_id) : []));
  const shown = await context.sql<
    { id: number; title: string }[]
  >`select id, title from tasks where id = any(${ids}) and ${visible(context, "tasks")}`;
  // A block may bear the title that its task had while it was private.
  const titles = new Map(shown.map(({ id, title }) => [taskKey(id), title]));
  const slots = stored.slots.flatMap((slot) => {
    const title = slot.task_id === null ? slot.title : titles.get(slot.task_id);
    return title === undefined ? [] : { ...slot, title };
  });
  const previous = { ...stored, slots, overflow: [], at_risk: [], pushed: [], recommendations: [] };
  return loadPlanRequest(context, { ...day, previous });
}

/** Plans the working day of each person whom these tasks concern, or of everyone, and returns how many. */
export async function planPeople(context: Context, taskIds: number[] | "everyone"): Promise<number> {
  const days = await daysConcerned(context, taskIds);
  for (const day of days) await replan(context, day);
  return days.length;
}

export async function daysConcerned(context: Context, taskIds: number[] | "everyone"): Promise<Day[]> {
  const [team, names] = await Promise.all([loadTeam(context), taskIds !== "everyone" && ownersOf(context, taskIds)]);
  const people = team.members.filter(({ kind }) => kind === "person");
  const concerned = names ? concernedBy(team, people, names) : people;
  if (!concerned.length) return [];
  const calendar = await loadCalendar(context, localDate(context.now, "UTC"));
  return concerned.map((member) => ({
    team,
    member,
    calendar,
    date: planningDate(member, team.settings, context.now),
  }));
}

async function ownersOf({ sql }: Context, ids: number[]): Promise<(string | null)[]> {
  const rows = await sql<{ name: string | null }[]>`
    select distinct coalesce(holder, assignee) as name from tasks where id = any(${ids})`;
  return rows.map(({ name }) => name);
}

function concernedBy(team: Team, people: Member[], owners: (string | null)[]): Member[] {
  const names = new Set(owners.map((name) => (name && team.directory(name)) ?? null));
  return people.filter(
    (member) =>
      names.has(member.name) || (names.has(null) && takesUnassigned(member, team.members, team.settings) !== "none"),
  );
}
