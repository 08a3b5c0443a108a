import { DAY, type History, type Instant, isClosed, MINUTE } from "@muster/schema";
import { latest } from "../derive/candidates.ts";
import type { Precedent, Version } from "./ingest.ts";

/** Clocks differ by this much, so a time that is no further ahead of its arrival still orders its version. */
const CLOCK_SKEW = 5 * MINUTE;
/** A time read in the wrong zone is at most this far ahead. One beyond that says nothing of when its version was made. */
const ZONE_ERROR = DAY;
const PRINTS_KEPT = 20;

type Timed = Pick<Precedent, "signal" | "history">;

function claimedTime({ signal, history }: Timed): Instant {
  return history.claimed ?? signal.at;
}

/** How far ahead of its arrival a version dated itself. */
function leadOf(version: Timed): number {
  return version.history.claimed ? Date.parse(version.history.claimed) - Date.parse(version.signal.at) : 0;
}

function believedTime(version: Timed): Instant {
  return leadOf(version) > CLOCK_SKEW ? version.signal.at : claimedTime(version);
}

/** What the next version's own time must pass. */
function timeToPass(before: Timed): Instant {
  const { heard = "", last_dated = "" } = before.history;
  return latest([heard, leadOf(before) > ZONE_ERROR ? last_dated : believedTime(before)]);
}

/** Two times that one wrong clock gave are still in the right order. */
function shareWrongClock(version: Timed, before: Timed): boolean {
  if (leadOf(version) <= CLOCK_SKEW || leadOf(before) <= CLOCK_SKEW) return false;
  const apart = Math.abs(Date.parse(claimedTime(version)) - Date.parse(claimedTime(before)));
  return version.signal.at === before.signal.at || apart <= ZONE_ERROR;
}

/** Whether a version, which differs from the one before, is the later of the two. */
export function supersedes(version: Version, before: Precedent): boolean {
  const { signal, history } = version;
  const { heard = "", prints = [] } = before.history;
  const closes = isClosed(signal.state);
  if (history.heard) {
    const endsEarlierEpisode = closes && claimedTime(version) < earlier(before.signal.created ?? "", before.signal.at);
    return history.heard >= latest([heard, before.signal.at]) && !endsEarlierEpisode;
  }
  const winsTie = closes === isClosed(before.signal.state) ? !hasFormerName(version, before) : closes;
  const passes = (time: Instant, other: Instant): boolean => (time === other ? winsTie : time > other);
  if (shareWrongClock(version, before)) return passes(claimedTime(version), claimedTime(before));
  if (prints.includes(version.print) || claimedTime(version) === before.history.last_dated) return false;
  if (version.dated && leadOf(version) <= CLOCK_SKEW) return passes(claimedTime(version), timeToPass(before));
  // A saved body with no time may be older than what its sender has said since.
  return !(closes && heard) && passes(signal.at, before.signal.at);
}

/** Renaming a repository leaves its issues' times as they were, so an export from before ties with one from after. */
function hasFormerName({ signal }: Version, before: Precedent): boolean {
  const name = signal.name ?? signal.id;
  const current = before.signal.name ?? before.signal.id;
  return name !== current && (name === signal.id || (before.signal.keys ?? []).includes(name));
}

export function earlier(a: Instant, b: Instant): Instant {
  return a < b ? a : b;
}

/** What to remember of a version that has just arrived. */
export function firstHistory(arrived: {
  stated: Instant | undefined;
  received: Instant;
  print: string;
  present: boolean;
  live: boolean;
}): History {
  const { stated, received, print, present, live } = arrived;
  const isUnordered = stated ? stated > received && Date.parse(stated) - Date.parse(received) > CLOCK_SKEW : present;
  return {
    ...(stated && stated > received && { claimed: stated }),
    ...(present && live && { heard: received }),
    ...(isUnordered && { prints: [print] }),
  };
}

/** What to remember once a version has replaced the one before. */
export function nextHistory(version: Version, before: Precedent): History {
  const prints = [...(before.history.prints ?? []), ...(version.history.prints ?? [])].slice(-PRINTS_KEPT);
  const lastDated = leadOf(version) > ZONE_ERROR && timeToPass(before);
  return { ...version.history, ...(prints.length > 0 && { prints }), ...(lastDated && { last_dated: lastDated }) };
}

/** A sender that repeats itself says that this still holds, which no delivery from before may then undo. */
export function confirmed<Standing extends Precedent>(before: Standing, { history: { heard } }: Version): Standing {
  return heard && heard > (before.history.heard ?? "") ? { ...before, history: { ...before.history, heard } } : before;
}
