import { type Candidate, DAY, type Due, type Instant, isClosed, isHidden, type Status } from "@muster/schema";
import { governing, lastHeard, latest, stating } from "./candidates.ts";
import type { Clock } from "./clock.ts";

interface Handling {
  blocked: boolean;
  held: boolean;
  touched_at: Instant | null;
}

interface Facts {
  live: boolean;
  hidden: boolean;
  due: Due | null;
}

const FORGOTTEN_AFTER = 14 * DAY;
const MOST_ACTIVE_FIRST: Status[] = ["in_progress", "todo", "triage", "backlog"];
/** In an outage, "done" or "deployed" tells of one step. Only these say that it is over. */
const ENDS_OUTAGE = /\b(?:fixed|resolved|sorted|back up|false alarm|never ?mind|nvm|ignore|disregard)\b/i;

function ownStatus({ state, starts_in }: Candidate): Status {
  return state === "in_progress" || state === "backlog" ? state : starts_in;
}

/** The status that a task has unless a member has set one. */
export function statusOf(task: Handling, voices: Candidate[], { live, hidden, due }: Facts, clock: Clock): Status {
  const deciding = governing(voices);
  const open = deciding.filter(({ state }) => !isClosed(state)).map(ownStatus);
  if (open.length === 0 && !deciding.some(({ state }) => state === "done")) return "dismissed";
  if (open.length === 0 && !task.blocked) return "done";
  const status = task.held ? "in_progress" : (MOST_ACTIVE_FIRST.find((active) => open.includes(active)) ?? "todo");
  if (status === "in_progress") return status;
  if (live) return "todo";
  // A request with a distant deadline is not forgotten while that is still ahead.
  const quietSince = latest([lastHeard(voices), task.touched_at ?? "", due ?? ""]);
  return hidden && clock.hasPassed(FORGOTTEN_AFTER, quietSince) ? "backlog" : status;
}

/** Someone said "done" or "never mind", and since then nobody has asked again or worked on the task. */
export function isProbablyDone(voices: Candidate[], touched: Instant | null): boolean {
  const isOutage = voices.some(({ role, urgency }) => role === "report" && urgency === "critical");
  const isSettling = ({ settles, state, quote, context = quote }: Candidate): boolean =>
    state === "done" || (state === "open" && !!settles && (!isOutage || ENDS_OUTAGE.test(context)));
  const settled = lastHeard(voices.filter(isSettling));
  const asked = lastHeard(stating(voices).filter((voice) => !isSettling(voice)));
  return settled !== "" && settled >= asked && settled > (touched ?? "");
}

function nameOf({ source, source_id }: Candidate): string {
  return `${source} ${source_id}`;
}

export function noticeOf(task: Handling, voices: Candidate[], probablyDone: boolean): string | null {
  if (probablyDone) return "A later reply says that this is done or no longer needed. Close it if that is so.";
  const deciding = governing(voices).filter(({ marks, role }) => !marks.ended && !isHidden(role));
  const closed = deciding.find(({ state }) => isClosed(state));
  const open = deciding.find(({ state }) => !isClosed(state));
  if (!closed) return null;
  if (open) return `${nameOf(closed)} is closed, but ${nameOf(open)} is still open.`;
  return task.blocked ? `${nameOf(closed)} is closed. This task closes once its prerequisites have.` : null;
}
