import { hash } from "node:crypto";
import { type IncomingSignal, type Instant, isClosed, type Signal } from "@muster/schema";
import { omit, pick } from "es-toolkit";

export interface Arrival {
  received_at: Instant;
  added_by: string | null;
  /** Overrules `private`. */
  shared: boolean;
}

export interface Version {
  signal: Signal;
  raw?: Uint8Array;
  /** Of the content as it came, so that a signal with no time of its own is still seen to repeat. */
  hash: string;
  owner: string | null;
  /** When its current episode began. */
  started: Instant;
  arrival: Arrival;
}

/** What the store must remember of a version to judge the next. */
export type Precedent = Pick<Version, "hash" | "started"> & { signal: Pick<Signal, "at" | "state"> };

export function admit(read: { signal: IncomingSignal; raw?: Uint8Array }, arrival: Arrival): Version {
  const secretEvent = read.signal.kind === "event" && read.signal.private && !arrival.shared;
  const incoming = secretEvent ? busyTimeOnly(read.signal) : read.signal;
  const signal = { ...incoming, at: incoming.at ?? arrival.received_at };
  return {
    signal,
    raw: secretEvent ? undefined : read.raw,
    hash: hash("sha1", JSON.stringify(incoming), "base64url"),
    // Two people's calendars hold the same meeting under the same id.
    owner: (signal.private || signal.personal) && !arrival.shared ? arrival.added_by : null,
    started: signal.created ?? signal.at,
    arrival: pick(arrival, ["received_at", "added_by", "shared"]),
  };
}

function busyTimeOnly(event: IncomingSignal): IncomingSignal {
  return { ...omit(event, ["url", "labels", "links"]), title: "Busy", body: "" };
}

/** Two people who add the same private mail each have their own. */
export function identityOf(source: string, id: string, owner: string | null): string {
  return JSON.stringify([source, id, owner]);
}

/** The versions of each thing, in order of arrival. */
export function byIdentity(versions: Version[]): Map<string, Version[]> {
  return Map.groupBy(versions, ({ signal, owner }) => identityOf(signal.source, signal.id, owner));
}

/** Which version of one thing now stands, if not the stored one, and how many changed nothing. */
export function settle(versions: Version[], stored?: Precedent): { latest?: Version; duplicates: number } {
  let latest: Version | undefined;
  let duplicates = 0;
  for (const version of versions) {
    const before = latest ?? stored;
    if (!before) latest = version;
    else if (supersedes(version, before)) latest = { ...version, started: episodeStart(version, before) };
    else duplicates++;
  }
  return latest?.hash === stored?.hash ? { duplicates: versions.length } : { latest, duplicates };
}

function supersedes({ signal, hash }: Version, before: Precedent): boolean {
  if (hash === before.hash) return false;
  if (signal.at !== before.signal.at) return signal.at > before.signal.at;
  return isClosed(signal.state) || !isClosed(before.signal.state);
}

function episodeStart({ signal }: Version, before: Precedent): Instant {
  const statedAnew = signal.kind === "alert" && signal.created !== undefined && signal.created > before.started;
  if (statedAnew) return signal.created as Instant;
  if (isClosed(signal.state)) return before.started;
  // An alert that does not say since when it has fired may have stopped in between.
  const mayBeNew = signal.kind === "alert" && !signal.created;
  return mayBeNew || isClosed(before.signal.state) ? signal.at : before.started;
}
