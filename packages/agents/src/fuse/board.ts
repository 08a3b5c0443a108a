import { crc32 } from "node:zlib";
import { after, type Candidate, DAY, type Instant, isHidden, type Overrides } from "@muster/schema";
import { difference, uniq } from "es-toolkit";
import { mayHaveTwin } from "../derive/candidates.ts";
import { tailOf, taskNumberIn } from "./names.ts";
import { soughtTerms, termsOf } from "./wording.ts";

export interface BoardTask {
  id: number;
  owner: string | null;
  overrides: Overrides;
  closed_at: Instant | null;
  /** When a member last did something to it. */
  touched_at?: Instant | null;
  candidates: Candidate[];
  /** The tasks from which a person has split it. Only one of a pair need name the other. */
  apart: number[];
}

/** The part of the store that some candidates could touch. */
export interface Board {
  tasks: BoardTask[];
  /** From a merged task's id to its survivor's. */
  redirects: Map<number, number>;
  /** `key` is an alert's id or one of its other names, or the `series` of its marks. */
  mutes: { key: string; until: Instant }[];
  next_id: number;
  /** The remarks that are in no task and have one of the wanted keys. */
  loose?: Candidate[];
}

/**
 * The hashes of all the terms of the only text that is sought, and the length of its subject. A task fits it well only
 * if they have as many terms in common as `STRONG_MATCH` of the shorter subject.
 */
interface LoneText {
  terms: number[];
  subject: number;
}

/** What the store must put on the board, beside the tasks that hold an earlier version of the candidates' signals. */
interface Wanted {
  keys: string[];
  tasks: number[];
  recent: { from: Instant; to: Instant; skip_tracker: string | null; subjects: number[]; lone: LoneText | null } | null;
  /** The hidden tasks that a person dismissed within `DISMISSAL_STANDS`. */
  dismissed: boolean;
}

export const DISMISSAL_STANDS = 30 * DAY;
/** Texts further apart than this never merge. */
export const CLOSE_IN_TIME = 7 * DAY;
/** An item's version may be this much newer than the talk about it. */
const STILL_RECENT = 14 * DAY;

export function namedKey(name: string): string {
  return `is:${tailOf(name)}`;
}

export function namingKey(name: string): string {
  return `of:${tailOf(name)}`;
}

export function threadOf({ marks }: Candidate): string | undefined {
  return marks.references?.find(({ relation }) => relation === "thread")?.name;
}

function sharedKeys({ marks: { series, print, finding } }: Candidate): string[] {
  return [series, print, finding].filter((key) => key !== undefined);
}

/** The keys under which a candidate is found. A remark is no evidence: it only waits for what it answers or is about. */
export function indexKeys(candidate: Candidate): string[] {
  const { names, references = [] } = candidate.marks;
  if (candidate.role === "remark") {
    const awaited = references.filter(({ relation }) => relation === "thread" || relation === "about");
    return awaited.map(({ name }) => namingKey(name));
  }
  return uniq([...names.map(namedKey), ...references.map(({ name }) => namingKey(name)), ...sharedKeys(candidate)]);
}

/**
 * Where the same issue may be found under another id or owner. A bare number is shared by every repository, so it is
 * sought only for GitLab, whose confidential issues have private copies.
 */
export function twinKeys(candidate: Candidate): string[] {
  const isSought = (name: string): boolean => tailOf(name) === name || candidate.source === "gitlab";
  return mayHaveTwin(candidate) ? candidate.marks.names.filter(isSought).map(namedKey) : [];
}

/** The keys of all that a candidate names, that names it, or that shares its thread, series or print. */
function soughtKeys(candidate: Candidate): string[] {
  const { names, references = [], same = [] } = candidate.marks;
  const threads = references.filter(({ relation }) => relation === "thread");
  return [
    ...names.map(namingKey),
    ...[...references, ...same].map(({ name }) => namedKey(name)),
    ...threads.map(({ name }) => namingKey(name)),
    ...sharedKeys(candidate),
    // A pull request and its reviews find each other.
    ...(candidate.kind === "pull_request" ? names.map(namedKey) : twinKeys(candidate)),
  ];
}

/** Pull requests and tasks added by hand are never merged on their text. */
export function mayMatch({ kind, source, dropped }: Candidate): boolean {
  return kind !== "pull_request" && source !== "muster" && !dropped;
}

/** Whether its words are compared with those of others. What the judge has found, the judge compares. */
export function matchesOnWords(candidate: Candidate): boolean {
  const { role, gist, marks } = candidate;
  return mayMatch(candidate) && role !== "remark" && gist === undefined && Boolean(marks.subject || marks.detail);
}

/** When a task must have been last active for this candidate's text to be compared with it. */
export function recentFor({ started, at }: Candidate): { from: Instant; to: Instant } {
  return { from: after(started, -CLOSE_IN_TIME), to: after(at, STILL_RECENT) };
}

/** The tracker that a task's item comes from, if any. Two items of one tracker never merge on their text. */
export function trackerOf(candidates: Candidate[]): string | null {
  const sources = candidates.filter(({ role, owner }) => role === "item" && owner === null).map(({ source }) => source);
  return sources.sort()[0] ?? null;
}

function shortHashes(terms: string[]): number[] {
  return uniq(terms)
    .map((term) => crc32(term) % 2 ** 15)
    .sort((a, b) => a - b);
}

/** A text can match a task only if it seeks one of these. */
export function subjectsOf(candidates: Candidate[]): number[] {
  return shortHashes(candidates.flatMap((candidate) => termsOf(candidate).subject));
}

export function detailsOf([only, ...others]: Candidate[]): number[] | null {
  if (!only || others.length > 0) return null;
  const { all, subject } = termsOf(only);
  return shortHashes(difference([...all], subject));
}

function recentForAll(candidates: Candidate[]): Wanted["recent"] {
  const [first] = candidates;
  if (!first) return null;
  const { all, subject } = termsOf(first);
  const earliest = candidates.reduce((a, b) => (b.started < a.started ? b : a));
  const latest = candidates.reduce((a, b) => (b.at > a.at ? b : a));
  const oneTracker = candidates.every(({ role, source }) => role === "item" && source === first.source);
  return {
    from: recentFor(earliest).from,
    to: recentFor(latest).to,
    skip_tracker: oneTracker ? first.source : null,
    subjects: shortHashes(candidates.flatMap(soughtTerms)),
    lone: candidates.length > 1 ? null : { terms: shortHashes([...all]), subject: subject.length },
  };
}

export function wanted(candidates: Candidate[]): Wanted {
  const live = candidates.filter(({ dropped }) => !dropped);
  const references = live.flatMap(({ marks }) => marks.references ?? []);
  return {
    keys: uniq(live.flatMap(soughtKeys)),
    tasks: uniq(references.flatMap(({ name }) => taskNumberIn(name) ?? [])),
    recent: recentForAll(live.filter(matchesOnWords)),
    dismissed: live.some((candidate) => isHidden(candidate.role) && matchesOnWords(candidate)),
  };
}
