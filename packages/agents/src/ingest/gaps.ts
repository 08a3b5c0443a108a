import type { Signal, SignalField } from "@muster/schema";
import { difference, intersection, isEqual, omit, pick, union } from "es-toolkit";
import type { StoredVersion, Version } from "./ingest.ts";

function withFields(signal: Signal, from: Signal, fields: SignalField[]): Signal {
  return { ...omit(signal, fields), ...pick(from, fields) } as Signal;
}

/** A partial view keeps what the version before said of the fields that it lacks. */
export function keepOmittedFields(version: Version, before: StoredVersion): Version {
  const { gaps } = version.history;
  if (!gaps) return version;
  const older = before.history.gaps;
  const since = older && intersection(gaps.fields, older.fields).length > 0 ? older.since : before.signal.at;
  return {
    ...version,
    signal: withFields(version.signal, before.signal, gaps.fields),
    history: { ...version.history, gaps: { fields: gaps.fields, since } },
  };
}

/** A fuller view that comes late still supplies the fields that the newer one lacked. */
export function fillGaps(late: Version, before: StoredVersion): Version | undefined {
  const { gaps } = before.history;
  if (!gaps || late.signal.at <= (gaps.since ?? "") || late.signal.at > before.signal.at) return undefined;
  const signal = withFields(before.signal, late.signal, difference(gaps.fields, late.history.gaps?.fields ?? []));
  if (isEqual(signal, before.signal)) return undefined;
  const history = { ...before.history, gaps: { ...gaps, since: late.signal.at } };
  return { ...late, signal, history, hash: before.hash, started: before.started };
}

const DETAILS_OF_AN_ISSUE: SignalField[] = [
  ...(["title", "body", "created", "author", "url", "assignee", "due", "urgency", "type"] as const),
  ...(["estimate_minutes", "labels", "keys", "links", "blocked_by"] as const),
];

/** A shared view of a private issue that tells only of its state, under the name by which the team knows it. */
export function stateOnly(version: Version, name: string): Version {
  const signal = { ...pick(version.signal, ["source", "kind", "at", "state"]), id: name, title: "", body: "" };
  const hash = `${signal.state} ${signal.at}`;
  const gaps = { fields: union(DETAILS_OF_AN_ISSUE, version.history.gaps?.fields ?? []) };
  return { ...version, signal, owner: null, raw: undefined, hash, history: { ...version.history, gaps } };
}
