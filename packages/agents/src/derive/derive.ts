import type { Candidate, Due, Instant, Overrides, Status, TaskFields, TaskType, Tier, Urgency } from "@muster/schema";
import { DAY, dueInstant, HOUR, isClosed, isHidden, tiers, toInstant, urgencies } from "@muster/schema";
import { partition } from "es-toolkit";
import type { Directory } from "../directory.ts";
import { withTopic } from "../language/title.ts";
import { bySourceOrder } from "../order.ts";
import { effectiveCandidates, governing, lastActivity, latest, preferring, stating } from "./candidates.ts";

/** Answers whether spans of time have run out, and remembers the first that has not. */
class Clock {
  readonly #now: number;
  #next = Number.POSITIVE_INFINITY;

  constructor(now: Instant) {
    this.#now = Date.parse(now);
  }

  hasPassed(span: number, since: Instant): boolean {
    const end = Date.parse(since) + span;
    if (end > this.#now) this.#next = Math.min(this.#next, end);
    return end <= this.#now;
  }

  nextChange(): Instant | null {
    return Number.isFinite(this.#next) ? toInstant(this.#next) : null;
  }
}

type Facts = Pick<TaskFields, "hidden" | "due"> & { live: boolean; settled: boolean };

const BACKLOG_AFTER = 14 * DAY;
const MOST_ACTIVE_FIRST: Status[] = ["in_progress", "todo", "triage", "backlog"];

function ownStatus({ state, starts_in }: Candidate): Status {
  return state === "in_progress" || state === "backlog" ? state : starts_in;
}

/** The status that a task has unless a member has set one. */
function statusOf(
  task: TaskSources,
  effective: Candidate[],
  { live, settled, hidden, due }: Facts,
  clock: Clock,
): Status {
  const deciding = governing(effective);
  const open = deciding.filter(({ state }) => !isClosed(state)).map(ownStatus);
  if (open.length === 0 && !deciding.some(({ state }) => state === "done")) return "dismissed";
  if (open.length === 0 && !task.blocked) return "done";
  const status = task.held ? "in_progress" : (MOST_ACTIVE_FIRST.find((active) => open.includes(active)) ?? "todo");
  if (status === "in_progress") return status;
  if (live) return "todo";
  // Nobody has counted on it yet, so nobody need close it.
  if (settled && status === "triage" && !task.touched_at && deciding.some(({ settles }) => settles)) return "done";
  // A request with a distant deadline is not forgotten while that is still ahead.
  const quietSince = latest([lastActivity(effective), task.touched_at ?? "", due ?? ""]);
  return hidden && clock.hasPassed(BACKLOG_AFTER, quietSince) ? "backlog" : status;
}

/** Someone said "done" or "never mind", and since then nobody has asked again or worked on the task. */
function isProbablyDone(effective: Candidate[], touched: Instant | null): boolean {
  const isSettling = ({ settles, state }: Candidate): boolean => state === "done" || (state === "open" && !!settles);
  const settled = lastActivity(effective.filter(isSettling));
  const asked = lastActivity(stating(effective).filter((candidate) => !isSettling(candidate)));
  return settled !== "" && settled >= asked && settled > (touched ?? "");
}

function nameOf({ source, source_id }: Candidate): string {
  return `${source} ${source_id}`;
}

function noticeOf(task: TaskSources, effective: Candidate[], probablyDone: boolean): string | null {
  if (probablyDone) return "A later reply says that this is done or no longer needed. Close it if that is so.";
  const deciding = governing(effective).filter(({ marks, role }) => !marks.ended && !isHidden(role));
  const closed = deciding.find(({ state }) => isClosed(state));
  const open = deciding.find(({ state }) => !isClosed(state));
  if (!closed) return null;
  if (open) return `${nameOf(closed)} is closed, but ${nameOf(open)} is still open.`;
  return task.blocked ? `${nameOf(closed)} is closed. This task closes once its prerequisites have.` : null;
}

/** Until a member has decided for themselves. */
function withdrawalOf({ overrides }: TaskSources, stated: Candidate[]): string | undefined {
  return overrides.status || stated.some(({ withdrawn }) => !withdrawn) ? undefined : stated[0]?.withdrawn;
}

interface TaskSources {
  candidates: Candidate[];
  /** Those that came with a task that a member merged into this one. */
  merged_by_hand?: { signal_id: number; slot: string }[];
  overrides: Overrides;
  owner: string | null;
  /** It has open prerequisites. */
  blocked: boolean;
  held: boolean;
  /** When a member last did something to it. */
  touched_at: Instant | null;
}

export interface DeriveContext {
  now: Instant;
  zone: string;
  directory: Directory;
}

const WORDED_URGENCY_DROPS_AFTER = 3 * DAY;
const LIVE_FOR = 4 * HOUR;

/** A task's fields, from its candidates in any order, its overrides and the time. `lead` gives its description. */
export function deriveTask(
  task: TaskSources,
  { now, zone, directory }: DeriveContext,
): TaskFields & { lead: Candidate } {
  const { overrides } = task;
  const clock = new Clock(now);
  const effective = effectiveCandidates(task).toSorted(byPrecedence);
  const stated = overrides.kind === "scout" ? stating(effective).map(asQuestion) : stating(effective);
  const mergedIn = new Set(task.merged_by_hand?.map(({ signal_id, slot }) => `${signal_id} ${slot}`));
  // The member chose which task survives, so it keeps its words.
  const lead = leadOf(preferring(stated, ({ signal, slot }) => !mergedIn.has(`${signal} ${slot}`)));
  const heard_at = lastActivity(effective);
  const hidden = stated.every(({ role }) => isHidden(role));
  const urgency = overrides.urgency ?? urgencyOf(stated, heard_at, clock);
  const settled = hidden && isProbablyDone(effective, task.touched_at);
  const live = urgency === "critical" && !settled && (stated.some(isFiring) || !clock.hasPassed(LIVE_FOR, heard_at));
  const due = overrides.due === undefined ? earliestDue(stated, zone) : overrides.due;
  const status = overrides.status ?? statusOf(task, effective, { live, settled, hidden, due }, clock);
  const open = !isClosed(status);
  const assignee = overrides.assignee === undefined ? namedAssignee(stated, effective) : overrides.assignee;
  const estimate = stated.find(({ estimate_minutes }) => estimate_minutes)?.estimate_minutes ?? null;
  return {
    lead,
    title: overrides.title ?? withTopic(lead.title, topicOf(lead, stated)),
    status,
    kind: overrides.kind ?? "ship",
    type: overrides.type ?? typeOf(stated, lead),
    urgency,
    assignee: assignee && (directory(assignee) ?? assignee),
    due,
    estimate_minutes: overrides.estimate_minutes === undefined ? estimate : overrides.estimate_minutes,
    labels: labelsOf(stated, overrides.labels),
    hidden,
    confidence: stated.reduce((best, { confidence }) => Math.max(best, confidence), 0),
    tier: tierOf(status, urgency, live, overrides.pinned === true),
    waiting_on: open ? waitingOn(stated) : null,
    probably_done: open && settled,
    notice: withdrawalOf(task, stated) ?? (open ? noticeOf(task, effective, settled) : null),
    opened_at: stated.map(({ started }) => started).sort()[0] ?? lead.started,
    heard_at,
    changes_at: open ? clock.nextChange() : null,
  };
}

function topicOf({ marks: { finding }, supports }: Candidate, stated: Candidate[]): string | undefined {
  return finding && !supports
    ? stated.find(({ marks, topic }) => topic && marks.finding === finding)?.topic
    : undefined;
}

/** "Find out what caused the outage" asks about an outage and reports none. */
function asQuestion(candidate: Candidate): Candidate {
  const soundsCritical =
    candidate.role === "capture" && candidate.urgency === "critical" && candidate.urgency_from === "words";
  return soundsCritical ? { ...candidate, urgency: "medium", urgency_from: "default", type: "question" } : candidate;
}

function isFiring({ role, kind, state }: Candidate): boolean {
  return role === "item" && kind === "alert" && !isClosed(state);
}

/** The highest that anyone states. A default counts only where nobody states any. */
function urgencyOf(stated: Candidate[], lastSeen: Instant, clock: Clock): Urgency {
  // Talk may raise what was filed, and never lowers it.
  const heard = preferring(stated, ({ role, urgency }) => !isHidden(role) || urgency !== "low");
  const levels = preferring(heard, ({ urgency_from }) => urgency_from !== "default").map((candidate) => {
    const mayDrop = candidate.urgency_from === "words" && !isFiring(candidate);
    const hasDropped = mayDrop && clock.hasPassed(WORDED_URGENCY_DROPS_AFTER, lastSeen);
    return urgencies.indexOf(candidate.urgency) - Number(hasDropped);
  });
  return urgencies[levels.reduce((a, b) => Math.max(a, b))] ?? "low";
}

function typeOf(stated: Candidate[], lead: Candidate): TaskType {
  if (lead.type === "security" || lead.type === "review") return lead.type;
  return stated.some(({ type, role }) => type === "incident" && role === "item") ? "incident" : lead.type;
}

function namedAssignee(stated: Candidate[], effective: Candidate[]): string | null {
  const remarks = effective.filter(({ role }) => role === "remark");
  const [talk, filed] = partition(stated, ({ role }) => isHidden(role));
  // A model that has read the team's own talk knows who took the work over, and mail only who was asked.
  const taken = talk.filter(({ made_by, kind }) => made_by && kind !== "email").sort((a, b) => bySourceOrder(b, a));
  return [...filed, ...taken, ...talk, ...remarks].find(({ assignee }) => assignee)?.assignee ?? null;
}

function earliestDue(stated: Candidate[], zone: string): Due | null {
  const dues = [...new Set(stated.flatMap(({ due }) => due ?? []))];
  return dues.length > 0 ? dues.reduce((a, b) => (dueInstant(b, zone) < dueInstant(a, zone) ? b : a)) : null;
}

function labelsOf(stated: Candidate[], changes: Record<string, boolean> = {}): string[] {
  const labels = new Set([...stated.flatMap(({ labels }) => labels ?? []), ...Object.keys(changes)]);
  return [...labels].filter((label) => changes[label] !== false).sort();
}

function waitingOn(stated: Candidate[]): string | null {
  const blocked = stated.find(({ state }) => state === "blocked");
  return blocked ? (blocked.waiting_on ?? `Marked as blocked in ${blocked.source}`) : null;
}

function tierOf(status: Status, urgency: Urgency, live: boolean, pinned: boolean): Tier {
  if (isClosed(status)) return tiers.closed;
  if (live) return tiers.live;
  if (pinned) return tiers.pinned;
  if (status === "backlog") return tiers.backlog;
  return urgency === "critical" ? tiers.critical : tiers.normal;
}

/** Which candidates describe a task best, from best to worst. */
const PRECEDENCE: ((candidate: Candidate) => boolean)[] = [
  ({ role, source }) => role === "capture" && source === "muster",
  ({ role, kind }) => role === "item" && kind === "issue",
  ({ role, kind }) => role === "item" && kind !== "pull_request",
  ({ role }) => role === "capture" || role === "review",
  ({ role }) => role === "item",
  ({ made_by, supports }) => made_by === "model" && !supports,
  ({ role, supports }) => role === "request" && !supports,
  ({ supports }) => !supports,
  () => true,
];

function precedence(candidate: Candidate): number {
  return PRECEDENCE.findIndex((holds) => holds(candidate));
}

/** An order that does not depend on the order of arrival. */
function byPrecedence(a: Candidate, b: Candidate): number {
  return precedence(a) - precedence(b) || Number(isClosed(a.state)) - Number(isClosed(b.state)) || bySourceOrder(a, b);
}

/** "Please fix this" and "It's down again" name nothing. */
function namesSubject({ marks: { subject }, source }: Candidate): boolean {
  return subject === undefined || source === "muster" || /(?:^| )[^! ]/.test(subject);
}

/** The candidate that gives a task its title and description. */
function leadOf(byRank: Candidate[]): Candidate {
  const lead = byRank.find(namesSubject) ?? byRank[0];
  if (!lead) throw new Error("A task needs at least one candidate.");
  return lead;
}
