import { defaultSettings, type Member, type Plan, type Signal, tiers } from "@muster/schema";
import type { CalendarEntry, PlanRequest, PlanTask } from "./request.ts";

/** A Monday. */
export const date = "2026-03-02";

export function at(time: string, day = date): string {
  return `${day}T${time}:00.000Z`;
}

export function person(name: string, fields: Partial<Member> = {}): Member {
  const lists = { aliases: [], skills: [], tools: [], mcp_servers: [] };
  return { name, kind: "person", manager: null, zone: null, hours: null, ...lists, ...fields };
}

export function task(id: number, fields: Partial<PlanTask> = {}): PlanTask {
  return {
    id,
    title: `Task ${id}`,
    status: "todo",
    type: "bug",
    urgency: "medium",
    assignee: "ana",
    due: null,
    estimate_minutes: 60,
    tier: tiers.normal,
    waiting_on: null,
    probably_done: false,
    opened_at: at("00:00"),
    score: 5,
    blocked_by: [],
    start_at: null,
    holder: null,
    ...fields,
  };
}

export function outage(id: number, fields: Partial<PlanTask> = {}): PlanTask {
  return task(id, { type: "incident", urgency: "critical", tier: tiers.live, assignee: null, ...fields });
}

export function event(fields: Partial<Signal>): Signal {
  return {
    source: "calendar",
    id: "1",
    kind: "event",
    title: "Sync",
    body: "",
    at: at("00:00"),
    state: "open",
    ...fields,
  };
}

export function meeting(start: string, end: string, fields: Partial<Signal> = {}): CalendarEntry {
  return { event: event({ start: at(start), end: at(end), ...fields }), added_by: null };
}

export function request(fields: Partial<PlanRequest> = {}): PlanRequest {
  const member = fields.member ?? person("ana", { aliases: ["ana@example.com"] });
  const team = { member, members: [member, person("ben")], settings: defaultSettings("UTC") };
  return { ...team, date, now: at("09:00"), tasks: [], more: 0, calendar: [], previous: null, ...fields };
}

/** "09:00-10:00 MU-1" for each slot of a type. */
export function lines(plan: Plan, type = "task"): string[] {
  return plan.slots
    .filter((slot) => slot.type === type)
    .map(({ start, end, task_id, title }) => `${start.slice(11, 16)}-${end.slice(11, 16)} ${task_id ?? title}`);
}
