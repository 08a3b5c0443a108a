import { type Candidate, type Instant, isClosed, isHidden } from "@muster/schema";
import { maxBy } from "es-toolkit";

/** The candidates that may shape a task: on a shared one, private candidates add nothing. */
export function effectiveCandidates(task: { candidates: Candidate[]; owner: string | null }): Candidate[] {
  return withoutOutdatedTwins(task.candidates.filter(({ owner }) => owner === task.owner || owner === null));
}

export function preferring(candidates: Candidate[], test: (candidate: Candidate) => boolean): Candidate[] {
  const preferred = candidates.filter(test);
  return preferred.length > 0 ? preferred : candidates;
}

/** Those that state the work. A remark does not, nor does a withdrawn request or an abandoned pull request. */
export function stating(candidates: Candidate[]): Candidate[] {
  const stated = preferring(candidates, ({ role }) => role !== "remark");
  return preferring(
    stated,
    ({ state, role, kind }) => state !== "dismissed" || (role === "item" && kind !== "pull_request"),
  );
}

/** Those that decide whether a task is open: its tracker items and alerts, else its captures, else the talk. */
export function governing(candidates: Candidate[]): Candidate[] {
  const explicit = preferring(stating(candidates), ({ role }) => !isHidden(role));
  return preferring(explicit, ({ role }) => role !== "capture");
}

/** The empty string, which is before every time, if there are none. */
export function latest(times: Instant[]): Instant {
  return times.sort().at(-1) ?? "";
}

export function lastActivity(candidates: Candidate[]): Instant {
  return latest(candidates.map(({ at }) => at));
}

/** When the last of a task's sources closed, or null while one is open. */
export function closedBySource(candidates: Candidate[]): Instant | null {
  const deciding = governing(candidates);
  return deciding.every(({ state }) => isClosed(state)) ? lastActivity(deciding) : null;
}

/** For a task that its sources close at `now`. Talk has no time of closing, so there it is now. */
export function closingTime(candidates: Candidate[], now: Instant): Instant {
  const filed = governing(candidates).some(({ role }) => !isHidden(role)) && closedBySource(candidates);
  return filed && filed < now ? filed : now;
}

function isIssue({ role, kind }: Candidate): boolean {
  return role === "item" && kind === "issue";
}

/** Slack tells of one message by several events, and only some say that its channel is open to the team. */
function isSlackMessage({ source, kind }: Candidate): boolean {
  return source === "slack" && kind === "message";
}

export function mayHaveTwin(candidate: Candidate): boolean {
  return isIssue(candidate) || isSlackMessage(candidate);
}

/** One issue under two ids, as when a tracker's CSV export leaves out the site that its API names, or one message. */
export function areTwins(a: Candidate, b: Candidate): boolean {
  if (isSlackMessage(a) && isSlackMessage(b)) {
    return (
      a.signal !== b.signal &&
      a.source_id === b.source_id &&
      a.role === b.role &&
      (a.slot === b.slot || Boolean(a.marks.sole && b.marks.sole))
    );
  }
  const goesBy = (one: Candidate, other: Candidate): boolean => one.marks.names.includes(other.marks.names[0] ?? "");
  if (a.marks.namesake || b.marks.namesake) return false;
  return a.signal !== b.signal && a.source === b.source && isIssue(a) && isIssue(b) && (goesBy(a, b) || goesBy(b, a));
}

function recency({ at, state }: Candidate): number {
  return 2 * Date.parse(at) + Number(isClosed(state));
}

/** Those of `issues` that are older than one of `rivals` from another signal. */
function olderThan(rivals: Candidate[], issues: Candidate[]): Candidate[] {
  const newest = maxBy(rivals, recency);
  const others = rivals.filter(({ signal }) => signal !== newest?.signal);
  const runnerUp = maxBy(others, recency);
  return issues.filter((it) => recency((it.signal === newest?.signal ? runnerUp : newest) ?? it) > recency(it));
}

/** Of twin issues only the newer counts, and in a tie the closed one. They are grouped by name to keep this linear. */
function withoutOutdatedTwins(candidates: Candidate[]): Candidate[] {
  const issues = candidates.filter((candidate) => isIssue(candidate) && !candidate.marks.namesake);
  if (issues.length < 2) return candidates;
  const names = issues.flatMap((issue) => issue.marks.names.map((name) => ({ issue, name })));
  const outdated = new Set<Candidate>();
  for (const group of Map.groupBy(names, ({ issue, name }) => `${issue.source}\n${name}`).values()) {
    if (group.length < 2) continue;
    const all = group.map(({ issue }) => issue);
    const current = all.filter(({ marks }) => marks.names[0] === group[0]?.name);
    for (const issue of [...olderThan(current, all), ...olderThan(all, current)]) outdated.add(issue);
  }
  return candidates.filter((candidate) => !outdated.has(candidate));
}
