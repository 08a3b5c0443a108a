import {
  type Candidate,
  DAY,
  type Due,
  dueInstant,
  HOUR,
  type Instant,
  isClosed,
  isHidden,
  type Overrides,
  type Status,
  type TaskFields,
  type TaskType,
  type Tier,
  tiers,
  type Urgency,
  urgencies,
} from "@muster/schema";
import type { Directory } from "../directory.ts";
import { lastHeard, preferring, stating, voicesOf } from "./candidates.ts";
import { Clock } from "./clock.ts";
import { byStanding, leadOf } from "./lead.ts";
import { isProbablyDone, noticeOf, statusOf } from "./status.ts";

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

interface Context {
  now: Instant;
  zone: string;
  directory: Directory;
}

const WORDS_FADE_AFTER = 3 * DAY;
const LIVE_FOR = 4 * HOUR;

/** A task's fields, from its candidates in any order, its overrides and the time. `lead` gives its description. */
export function deriveTask(task: TaskSources, { now, zone, directory }: Context): TaskFields & { lead: Candidate } {
  const { overrides } = task;
  const clock = new Clock(now);
  const voices = voicesOf(task).toSorted(byStanding);
  const stated = overrides.kind === "scout" ? stating(voices).map(asQuestion) : stating(voices);
  const mergedIn = new Set(task.merged_by_hand?.map(({ signal_id, slot }) => `${signal_id} ${slot}`));
  // The member chose which task survives, so it keeps its words.
  const lead = leadOf(preferring(stated, ({ signal, slot }) => !mergedIn.has(`${signal} ${slot}`)));
  const heard_at = lastHeard(voices);
  const hidden = stated.every(({ role }) => isHidden(role));
  const urgency = overrides.urgency ?? urgencyOf(stated, heard_at, clock);
  const settled = hidden && isProbablyDone(voices, task.touched_at);
  const live = urgency === "critical" && !settled && (stated.some(isFiring) || !clock.hasPassed(LIVE_FOR, heard_at));
  const due = overrides.due === undefined ? earliestDue(stated, zone) : overrides.due;
  const status = overrides.status ?? statusOf(task, voices, { live, hidden, due }, clock);
  const open = !isClosed(status);
  return {
    lead,
    title: overrides.title ?? lead.title,
    status,
    kind: overrides.kind ?? "ship",
    type: overrides.type ?? typeOf(stated, lead),
    urgency,
    assignee:
      overrides.assignee === undefined
        ? assigneeOf([...stated, ...voices.filter(({ role }) => role === "remark")], directory)
        : overrides.assignee && (directory(overrides.assignee) ?? overrides.assignee),
    due,
    estimate_minutes: overrides.estimate_minutes === undefined ? estimateOf(stated) : overrides.estimate_minutes,
    labels: labelsOf(stated, overrides.labels),
    hidden,
    confidence: stated.reduce((best, { confidence }) => Math.max(best, confidence), 0),
    tier: tierOf(status, urgency, live, overrides.pinned === true),
    waiting_on: open ? waitingOn(stated) : null,
    probably_done: open && settled,
    notice: open ? noticeOf(task, voices, settled) : null,
    opened_at: stated.map(({ started }) => started).sort()[0] ?? lead.started,
    heard_at,
    changes_at: open ? clock.nextChange() : null,
  };
}

/** "Find out what caused the outage" asks about an outage and reports none. */
function asQuestion(candidate: Candidate): Candidate {
  const isAlarmed =
    candidate.role === "capture" && candidate.urgency === "critical" && candidate.urgency_from === "words";
  return isAlarmed ? { ...candidate, urgency: "medium", urgency_from: "default", type: "question" } : candidate;
}

function isFiring({ role, kind, state }: Candidate): boolean {
  return role === "item" && kind === "alert" && !isClosed(state);
}

/** The highest that anyone states. A default counts only where nobody states any. */
function urgencyOf(stated: Candidate[], heard: Instant, clock: Clock): Urgency {
  const given = stated.filter(({ urgency_from }) => urgency_from !== "default");
  const levels = (given.length > 0 ? given : stated).map((candidate) => {
    const fades = candidate.urgency_from === "words" && !isFiring(candidate);
    return urgencies.indexOf(candidate.urgency) - Number(fades && clock.hasPassed(WORDS_FADE_AFTER, heard));
  });
  return urgencies[levels.reduce((a, b) => Math.max(a, b))] ?? "low";
}

function typeOf(stated: Candidate[], lead: Candidate): TaskType {
  if (lead.type === "security" || lead.type === "review") return lead.type;
  return stated.some(({ type, role }) => type === "incident" && role === "item") ? "incident" : lead.type;
}

function assigneeOf(stated: Candidate[], directory: Directory): string | null {
  const name = stated.find(({ assignee }) => assignee)?.assignee;
  return name ? (directory(name) ?? name) : null;
}

function earliestDue(stated: Candidate[], zone: string): Due | null {
  const dues = [...new Set(stated.flatMap(({ due }) => due ?? []))];
  return dues.length > 0 ? dues.reduce((a, b) => (dueInstant(b, zone) < dueInstant(a, zone) ? b : a)) : null;
}

function estimateOf(stated: Candidate[]): number | null {
  return stated.find(({ estimate_minutes }) => estimate_minutes)?.estimate_minutes ?? null;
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
