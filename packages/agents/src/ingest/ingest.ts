import { hash } from "node:crypto";
import {
  type History,
  type IncomingSignal,
  type Instant,
  isClosed,
  type ReadSignal,
  type Signal,
  type StableId,
} from "@muster/schema";
import { isEqual, omit, pick } from "es-toolkit";
import { fillGaps, keepOmittedFields } from "./gaps.ts";
import { keepNames } from "./identify.ts";
import { confirmed, earlier, firingAfter, firstHistory, nextHistory, supersedes } from "./order.ts";

export interface Arrival {
  received_at: Instant;
  added_by: string | null;
  /** The id of the source whose webhook or poll brought it. */
  brought_by?: number | null;
  /** Overrules `private`. */
  shared: boolean;
  /** It came straight from a sender of alerts, and not from a file or a replay. */
  alerting?: boolean;
}

export interface Version {
  /** Its `at` is never after its arrival. */
  signal: Signal;
  raw?: Uint8Array;
  /** Of the content as it came, so that a signal with no time of its own is still seen to repeat. */
  hash: string;
  /** Tells the same record coming again from the same thing being said again. */
  print: string;
  /** It has a time of its own. */
  dated: boolean;
  stable?: StableId;
  guarded?: boolean;
  sender?: string;
  /** The names beside its `id` that lead to it. */
  names?: string[];
  history: History;
  owner: string | null;
  /** When its current episode began. */
  started: Instant;
  arrival: Arrival;
}

/** What the store must remember of a version to judge the next. */
export type StoredVersion = Pick<Version, "signal" | "hash" | "started" | "history">;

export function admit(read: ReadSignal, arrival: Arrival): Version {
  const { stable, unsaid = [], present, guarded, sender } = read.provenance ?? {};
  const received = arrival.received_at;
  const secretEvent = read.signal.kind === "event" && read.signal.private && !arrival.shared;
  const incoming = secretEvent ? busyTimeOnly(read.signal) : read.signal;
  const signal = { ...incoming, at: earlier(incoming.at ?? received, received) };
  const content = hash("sha1", JSON.stringify(incoming), "base64url");
  const print = present && !incoming.at && read.raw ? hash("sha1", read.raw, "base64url") : content;
  const history = firstHistory(read, print, arrival);
  const firing = firingAfter({ signal, history, sender }, {});
  return {
    signal,
    raw: secretEvent ? undefined : read.raw,
    hash: content,
    print,
    dated: incoming.at !== undefined,
    stable,
    guarded,
    sender,
    history: { ...history, ...(firing && { firing }), ...(unsaid.length > 0 && { gaps: { fields: unsaid } }) },
    // Two people's calendars hold the same meeting under the same id.
    owner: (signal.private || signal.personal) && !arrival.shared ? arrival.added_by : null,
    started: earlier(signal.created ?? signal.at, received),
    arrival: pick(arrival, ["received_at", "added_by", "brought_by", "shared"]),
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

interface Settled {
  /** The current version, if not the stored one. */
  latest?: Version;
  /** How many changed nothing. */
  duplicates: number;
  /** What the stored one must now remember, if it stays current and that has changed. */
  history?: History;
}

/** Judges the versions of one thing, in order of arrival, against the stored one. */
export function settle(versions: Version[], stored?: StoredVersion): Settled {
  let current: StoredVersion | undefined = stored;
  let latest: Version | undefined;
  let duplicates = 0;
  for (const version of versions) {
    const next: Version | undefined = current ? successor(version, current) : version;
    if (!next) duplicates++;
    latest = next ?? latest;
    current = next ?? confirmed(current as StoredVersion, version);
  }
  const { history } = current as StoredVersion;
  if (latest && !(stored && saysTheSame(latest, stored))) return { latest: { ...latest, history }, duplicates };
  return { duplicates: versions.length, history: isEqual(history, stored?.history) ? undefined : history };
}

function saysTheSame(latest: Version, stored: StoredVersion): boolean {
  if (!latest.history.gaps && !stored.history.gaps) return latest.hash === stored.hash;
  // A partial view has a hash of its own. No hash at all asks for the signal to be triaged again.
  const content = ({ signal }: StoredVersion): object => (latest.dated ? signal : omit(signal, ["at"]));
  return stored.hash !== "" && isEqual(content(latest), content(stored));
}

function successor(arrived: Version, before: StoredVersion): Version | undefined {
  if (arrived.hash === before.hash) return undefined;
  if (!supersedes(arrived, before)) return fillGaps(arrived, before);
  const version = keepOmittedFields(keepNames(arrived, before), before);
  const { heard } = version.history;
  // An alert that returns with its first start is news as of its arrival.
  const reopens = isClosed(before.signal.state) && version.signal.at === before.signal.at;
  const isBackdated = heard && (version.signal.at < before.signal.at || reopens);
  const signal = isBackdated ? { ...version.signal, at: heard } : version.signal;
  const history = nextHistory(version, before);
  return { ...version, signal, history, started: episodeStart({ ...version, signal }, before) };
}

function episodeStart({ signal, started, history }: Version, before: StoredVersion): Instant {
  const statesStart = signal.created !== undefined && !history.gaps?.fields.includes("created");
  const statedAnew = statesStart && signal.created !== before.signal.created && started > before.started;
  if (signal.kind === "alert" && statedAnew) return started;
  if (isClosed(signal.state)) return before.started;
  // An alert that does not say since when it has fired may have stopped in between.
  const mayBeNew = signal.kind === "alert" && !statesStart;
  return mayBeNew || isClosed(before.signal.state) ? signal.at : before.started;
}

/**
 * A message that is private for want of knowing better may be one that the team has already. Then it is no news, unless
 * it was edited since: those words stay private. Its deletion gives nothing away, and is the team's.
 */
export function withoutSharedRepeats(versions: Version[], stored: Pick<Signal, "source" | "id" | "at">[]): Version[] {
  if (!versions.some(({ guarded }) => guarded)) return versions;
  const arrived = versions.filter(({ owner, guarded }) => owner === null && !guarded).map(({ signal }) => signal);
  const shared = Map.groupBy([...stored, ...arrived], ({ source, id }) => identityOf(source, id, null));
  return versions.flatMap((version) => {
    const { signal } = version;
    const copies =
      version.guarded && signal.kind === "message" && shared.get(identityOf(signal.source, signal.id, null));
    if (!copies) return version;
    if (!isClosed(signal.state)) return copies.some(({ at }) => at >= signal.at) ? [] : version;
    return { ...version, owner: null, raw: undefined, signal: { ...omit(signal, ["private"]), body: "(deleted)" } };
  });
}
