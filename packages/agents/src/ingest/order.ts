import { after, DAY, type History, type Instant, isClosed, MINUTE, type ReadSignal } from "@muster/schema";
import { omit } from "es-toolkit";
import { latest } from "../derive/candidates.ts";
import type { Arrival, StoredVersion, Version } from "./ingest.ts";

/** Clocks differ by this much, so a time that is no further ahead of its arrival still orders its version. */
const CLOCK_SKEW = 5 * MINUTE;
/** A time read in the wrong zone is at most this far ahead. One beyond that says nothing of when its version was made. */
const ZONE_ERROR = DAY;
const PRINTS_KEPT = 20;
const SENDERS_KEPT = 20;
/** Alertmanager repeats a firing alert every four hours by default. A sender that is silent for this long may be gone. */
const SENDER_SILENCE = DAY;

type Timed = Pick<StoredVersion, "signal" | "history">;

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

/** Runs of one commit are ordered by their times alone. */
function isOlderRun({ run }: History, { run: other }: History): boolean {
  return !!run && run.scheme === other?.scheme && run.commit !== other.commit && run.number < other.number;
}

/**
 * The senders at which an alert fires once this version is heard. The replicas of one cluster have addresses of their
 * own but give the same start, so they count as one sender.
 */
export function firingAfter(version: Timed & Pick<Version, "sender">, before: History): History["firing"] {
  const { sender, signal, history } = version;
  const [{ heard }, { created }] = [history, signal];
  if (!heard || !sender) return before.firing;
  const firing = (before.firing ?? []).filter((other) => {
    const isSame = other.sender === sender || other.created === created;
    return other.heard > heard || (!isSame && other.heard > after(heard, -SENDER_SILENCE));
  });
  if (!isClosed(signal.state) && heard >= (before.heard ?? "")) firing.push({ sender, created, heard });
  return firing.length > 0 ? firing.slice(-SENDERS_KEPT) : undefined;
}

/** Whether a version, which differs from the one before, is the later of the two. */
export function supersedes(version: Version, before: StoredVersion): boolean {
  const { signal, history } = version;
  const { heard = "", prints = [] } = before.history;
  const closes = isClosed(signal.state);
  if (closes && isOlderRun(history, before.history)) return false;
  if (!closes && isClosed(before.signal.state) && isOlderRun(before.history, history)) return true;
  if (history.heard) {
    if (closes && version.sender && firingAfter(version, before.history)) return false;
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
function hasFormerName({ signal }: Version, before: StoredVersion): boolean {
  const name = signal.name ?? signal.id;
  const current = before.signal.name ?? before.signal.id;
  return name !== current && (name === signal.id || (before.signal.keys ?? []).includes(name));
}

export function earlier(a: Instant, b: Instant): Instant {
  return a < b ? a : b;
}

/** What to remember of a version that has just arrived. */
export function firstHistory({ signal, provenance }: ReadSignal, print: string, arrival: Arrival): History {
  const [stated, received] = [signal.at, arrival.received_at];
  const { present, run } = provenance ?? {};
  const isUnordered = stated ? stated > received && Date.parse(stated) - Date.parse(received) > CLOCK_SKEW : present;
  return {
    ...(stated && stated > received && { claimed: stated }),
    ...(present && arrival.alerting && { heard: received }),
    ...(isUnordered && { prints: [print] }),
    ...(run && { run }),
  };
}

/** What to remember once a version has replaced the one before. */
export function nextHistory(version: Version, before: StoredVersion): History {
  const prints = [...(before.history.prints ?? []), ...(version.history.prints ?? [])].slice(-PRINTS_KEPT);
  const lastDated = leadOf(version) > ZONE_ERROR && timeToPass(before);
  const stillFails = !isClosed(before.signal.state) && isOlderRun(version.history, before.history);
  const firing = !isClosed(version.signal.state) && firingAfter(version, before.history);
  return {
    ...version.history,
    ...(prints.length > 0 && { prints }),
    ...(lastDated && { last_dated: lastDated }),
    ...(stillFails && { run: before.history.run }),
    ...(firing && { firing }),
  };
}

/** A sender that repeats itself says that this still holds, which no delivery from before may then undo. */
export function confirmed<Current extends StoredVersion>(before: Current, version: Version): Current {
  if (!version.history.heard) return before;
  const heard = latest([version.history.heard, before.history.heard ?? ""]);
  const firing = !isClosed(before.signal.state) && firingAfter(version, before.history);
  return { ...before, history: { ...omit(before.history, ["firing"]), heard, ...(firing && { firing }) } };
}
