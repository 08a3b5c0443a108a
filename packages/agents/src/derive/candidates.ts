import { type Candidate, type Instant, isClosed, isHidden } from "@muster/schema";
import { withoutOutdatedTwins } from "./twins.ts";

/** The candidates that may shape a task: on a shared one, private candidates add nothing. */
export function voicesOf({ candidates, owner }: { candidates: Candidate[]; owner: string | null }): Candidate[] {
  const heard = candidates.filter((candidate) => candidate.owner === owner || candidate.owner === null);
  return withoutOutdatedTwins(heard);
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

export function lastHeard(candidates: Candidate[]): Instant {
  return latest(candidates.map(({ at }) => at));
}

/** When the last of a task's sources closed, or null while one is open. */
export function closedBySource(candidates: Candidate[]): Instant | null {
  const deciding = governing(candidates);
  return deciding.every(({ state }) => isClosed(state)) ? lastHeard(deciding) : null;
}
