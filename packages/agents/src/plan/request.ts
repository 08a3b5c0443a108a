import type { Instant, LocalDate, Member, Plan, Signal, TaskFields, TeamSettings } from "@muster/schema";
import { addDays, READY_PLANNED } from "@muster/schema";

type Description = Pick<TaskFields, "title" | "type" | "assignee" | "due" | "estimate_minutes" | "opened_at">;
type State = Pick<TaskFields, "status" | "urgency" | "tier" | "waiting_on" | "probably_done">;

export interface PlanTask extends Description, State {
  id: number;
  score: number;
  /** Its open prerequisites. */
  blocked_by: number[];
  start_at: Instant | null;
  holder: string | null;
}

export interface CalendarEntry {
  event: Signal;
  added_by: string | null;
  /** From a calendar that whoever asks for the plan may not read. */
  concealed?: boolean;
}

export interface PlanRequest {
  member: Member;
  /** Everyone, the first member first. */
  members: Member[];
  settings: TeamSettings;
  date: LocalDate;
  now: Instant;
  /** In rank order. It may hold more than the plan draws on, and should hold the tasks pinned in `previous`. */
  tasks: PlanTask[];
  /** This member's ready `todo` tasks that are not in `tasks`. */
  more: number;
  calendar: CalendarEntry[];
  previous: Plan | null;
}

export const limits = { readyTasks: READY_PLANNED, dueDays: 7, tasksPerDay: 12 } as const;

/** A task is due within a week of `date` if its `due` sorts at or after `from` and before `before`. */
export function dueWindow(date: LocalDate): { from: LocalDate; before: LocalDate } {
  return { from: addDays(date, -limits.dueDays), before: addDays(date, limits.dueDays + 1) };
}

/** Which of the tasks that nobody owns fall to this member. */
export function takesUnassigned(member: Member, members: Member[], settings: TeamSettings): "all" | "live" | "none" {
  const people = members.filter(({ kind }) => kind === "person");
  const owner = members.find(({ name }) => name === settings.triage_owner) ?? people[0];
  if (people.length === 1 && people[0]?.name === member.name) return "all";
  return owner?.name === member.name ? "live" : "none";
}
