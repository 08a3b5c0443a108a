import { type Candidate, DAY, isClosed, isHidden, taskKey } from "@muster/schema";
import { maxBy } from "es-toolkit";
import type { Board } from "./board.ts";
import { TOO_OLD } from "./candidates.ts";
import { explicitEdges, LooseRemarks } from "./edges.ts";
import { matchEdges } from "./judged.ts";
import { canonicalName, taskNumberIn } from "./names.ts";
import { withoutAmbiguity } from "./naming.ts";
import { collapseRepeats, thinOutRepeats } from "./repeats.ts";
import { TextMatcher } from "./text.ts";
import { followSource, isOpenAtSource, link, unite } from "./unite.ts";
import type { Entry, FuseContext, Fusion, Task } from "./working-board.ts";
import { closedAt, closedByPerson, WorkingBoard } from "./working-board.ts";

export interface FuseState extends FuseContext {
  text: TextMatcher;
  loose: LooseRemarks;
  muted: Set<string>;
}

interface FuseOptions extends Omit<FuseContext, "board"> {
  /** The candidates are only some of their version's, so one that is missing is not gone. */
  isPart?: boolean;
}

export function startFusion(stored: Board, options: FuseOptions): FuseState {
  const shared = { ...options, board: new WorkingBoard(stored) };
  const mutes = stored.mutes.filter(({ until }) => until > options.now);
  return {
    ...shared,
    text: new TextMatcher(shared),
    loose: new LooseRemarks(stored.loose ?? []),
    muted: new Set(mutes.map(({ key }) => canonicalName(key))),
  };
}

/** Puts each candidate in a task, new or old, so that one problem is one task. Candidates come in fusion order. */
export function fuse(candidates: Candidate[], stored: Board, options: FuseOptions): Fusion {
  const fusion = startFusion(stored, options);
  for (const version of Map.groupBy(candidates, ({ signal, at }) => `${signal} ${at}`).values()) {
    if (!options.isPart) withdrawGone(version, fusion);
    for (const candidate of version) admit(candidate, fusion);
  }
  return fusion.board.close();
}

function withdrawGone(version: Candidate[], fusion: FuseState): void {
  const slots = new Set(version.map(({ slot }) => slot));
  const entries = version.slice(0, 1).flatMap(({ signal }) => fusion.board.ofSignal(signal));
  for (const entry of entries.filter(({ candidate }) => !slots.has(candidate.slot)))
    if (!outlastsJudge(entry, version[0] as Candidate)) withdraw(entry, fusion);
}

/** Read again beside later messages, the same words may seem no work. That takes back no outage, and nothing that a member has touched. */
function outlastsJudge({ candidate, task }: Entry, { at, role }: Candidate): boolean {
  const isSameText =
    candidate.at === at && isHidden(role) && candidate.role !== "remark" && candidate.kind !== "meeting";
  return isSameText && (candidate.urgency === "critical" || Boolean(task.touched_at));
}

function withdraw(entry: Entry, fusion: FuseState): void {
  if (!isClosed(entry.candidate.state)) replace(entry, { ...entry.candidate, state: "dismissed" }, fusion);
}

export function admit(given: Candidate, fusion: FuseState): void {
  const candidate = withoutAmbiguity(given, fusion);
  const earlier = earlierVersion(candidate, fusion);
  fusion.loose.forget(candidate.signal);
  finishNamedTasks(candidate, earlier?.candidate, fusion);
  if (candidate.dropped) {
    if (!earlier) fusion.board.drop(candidate, candidate.dropped);
    else if (!candidate.too_old) withdraw(earlier, fusion);
  } else if (!earlier) arrive(candidate, undefined, fusion);
  else if (startsEpisode(candidate, earlier.candidate)) recur(candidate, earlier, fusion);
  else if (earlier.candidate.marks.ended) fusion.board.drop(candidate, "It began while it was muted, and is over.");
  else update(candidate, earlier, fusion);
}

/** `Fixes MU-7` closes a task once: if a person reopens it, a later version of the same change leaves it open. */
function finishNamedTasks(candidate: Candidate, earlier: Candidate | undefined, { board, now }: FuseState): void {
  const finished = (by: Candidate | undefined): string[] =>
    (by?.marks.references ?? []).filter(({ relation }) => relation === "closes").map(({ name }) => name);
  for (const name of finished(candidate).filter((key) => !finished(earlier).includes(key))) {
    const task = board.task(taskNumberIn(name) ?? 0);
    if (task && task.owner === candidate.owner && closedAt(task, now) === null) board.setStatus(task, "done");
  }
}

export const MUTED = "It is muted.";

/** Whether one of these keys of mutes covers the candidate. */
export function isMuted({ kind, role, marks }: Candidate, { muted }: Pick<FuseState, "muted">): boolean {
  if (muted.size === 0 || (kind !== "alert" && role !== "capture")) return false;
  return [...marks.names, canonicalName(marks.series ?? "")].some((name) => muted.has(name));
}

function recur(candidate: Candidate, earlier: Entry, fusion: FuseState): void {
  const silenced = isMuted(candidate, fusion) && closedAt(earlier.task, fusion.now) !== null;
  if (silenced || !takesEpisode(earlier.task, candidate, fusion)) {
    endEpisode(earlier, fusion);
    arrive(candidate, earlier.task, fusion);
    return;
  }
  reopen(earlier.task, fusion);
  if (earlier.candidate.marks.ended) fusion.board.place(candidate, earlier.task);
  else update(candidate, earlier, fusion);
}

function update(candidate: Candidate, earlier: Entry, fusion: FuseState): void {
  // What has skipped the inbox does not go back to it when it is judged again.
  const { starts_in } =
    isHidden(candidate.role) && earlier.candidate.starts_in === "todo" ? earlier.candidate : candidate;
  const placed = { ...candidate, starts_in, joined: earlier.candidate.joined };
  replace(earlier, placed, fusion);
  const edges = [...explicitEdges(placed, fusion), ...(isHidden(placed.role) ? matchEdges(placed, fusion) : [])];
  link(placed, unite(placed, earlier.task, edges, fusion) ?? earlier.task, edges, fusion);
}

function replace(entry: Entry, candidate: Candidate, fusion: FuseState): void {
  const wasOpen = isOpenAtSource(entry.task);
  fusion.board.remove(entry);
  fusion.board.place(candidate, entry.task);
  if (wasOpen) followSource(entry.task, fusion);
}

function arrive(candidate: Candidate, lastEpisode: Task | undefined, fusion: FuseState): void {
  const { board } = fusion;
  if (isMuted(candidate, fusion)) {
    board.drop(candidate, MUTED);
    return;
  }
  const series = taskOfSeries(candidate, fusion);
  const continued = series && takesEpisode(series, candidate, fusion) ? series : undefined;
  if (continued) {
    if (!isClosed(candidate.state)) reopen(continued, fusion);
    board.join(candidate, continued, candidate.role === "capture" ? "has the same key" : "is in the same alert group");
  }
  const edges = [
    ...explicitEdges(candidate, fusion),
    ...(continued ? [] : [...matchEdges(candidate, fusion), ...fusion.text.edges(candidate)]),
  ];
  const task = unite(candidate, continued, edges, fusion) ?? standAlone(candidate, fusion);
  if (!task) return;
  const before = lastEpisode ?? series;
  if (before && before.owner === task.owner) board.link(task, before, "episode");
  link(candidate, task, edges, fusion);
  thinOutRepeats(candidate, task, board);
  collapseRepeats(candidate, task, board);
  const waiting = fusion.loose.takeFor({ candidate, task });
  for (const remark of waiting) board.join(remark, task, `about ${candidate.source_id}`);
}

/** `dismissed` is a task that a person has turned down, and that the candidate is known to be about. */
export function standAlone(candidate: Candidate, fusion: FuseState, dismissed?: Task): Task | undefined {
  const reason = isHidden(candidate.role) ? reasonForNoTask(candidate, fusion, dismissed) : undefined;
  if (reason === undefined) return fusion.board.create(candidate);
  fusion.board.drop(candidate, reason);
  if (candidate.role === "remark") fusion.loose.keep(candidate);
  return undefined;
}

function reasonForNoTask(candidate: Candidate, { text }: FuseState, known?: Task): string | undefined {
  if (candidate.too_old) return TOO_OLD;
  if (candidate.role === "remark") return "It asks for nothing and is about no task.";
  if (isClosed(candidate.state) || candidate.settles) return "It was already finished.";
  const dismissed = known ?? text.dismissalOf(candidate);
  return dismissed && `It is like ${taskKey(dismissed.id)}, which a person dismissed.`;
}

/** An alert that fires again this soon after its task closed reopens that task. */
const REOPENS_WITHIN = DAY;

/** The candidate's earlier version or, after a mute, its latest episode. */
function earlierVersion({ signal, slot }: Candidate, { board }: FuseContext): Entry | undefined {
  const entries = board.ofSignal(signal);
  const episodes = entries.filter(({ candidate }) => candidate.marks.ended && candidate.slot.startsWith(`${slot}@`));
  return (
    entries.find(({ candidate }) => candidate.slot === slot) ??
    maxBy(episodes, ({ candidate }) => Date.parse(candidate.at))
  );
}

function startsEpisode(candidate: Candidate, earlier: Candidate): boolean {
  if (candidate.role !== "item" && candidate.role !== "review") return false;
  if (isClosed(candidate.state)) return false;
  return isClosed(earlier.state) || (candidate.kind === "alert" && candidate.started > earlier.started);
}

/** Whether a task takes a new episode, and so reopens if it was closed. What a person dismissed never does. */
function takesEpisode(task: Task, candidate: Candidate, { now }: FuseContext): boolean {
  const closed = closedAt(task, now);
  if (closed === null) return true;
  // A private episode cannot change a shared task, and would go unseen in it.
  if (candidate.role === "capture" || task.overrides.status === "dismissed" || task.owner !== candidate.owner)
    return false;
  const began = candidate.started > closed ? candidate.started : candidate.at;
  return candidate.kind !== "alert" || Date.parse(began) - Date.parse(closed) <= REOPENS_WITHIN;
}

function reopen(task: Task, { board }: FuseContext): void {
  if (closedByPerson(task)) board.setStatus(task, null);
}

/** Leaves an episode with its task, under a slot that later versions of its signal don't replace. */
function endEpisode(entry: Entry, { board }: FuseContext): void {
  const { candidate, task } = entry;
  if (candidate.marks.ended) return;
  const state = isClosed(candidate.state) ? candidate.state : "done";
  const marks = { ...candidate.marks, ended: true };
  board.remove(entry);
  board.place({ ...candidate, slot: `${candidate.slot}@${candidate.at}`, state, marks }, task);
}

/** The open task of a candidate's alert group or capture key, else the latest one. */
function taskOfSeries(candidate: Candidate, { board, now }: FuseContext): Task | undefined {
  const tasks = board
    .withKey(candidate.marks.series ?? "")
    .filter((entry) => entry.candidate.owner === candidate.owner)
    .map(({ task }) => task);
  const latestFirst = [...new Set(tasks)].sort((a, b) => b.id - a.id);
  return latestFirst.find((task) => closedAt(task, now) === null) ?? latestFirst[0];
}
