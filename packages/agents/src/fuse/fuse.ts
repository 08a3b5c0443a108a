import { type Candidate, type Instant, isClosed, isHidden, taskKey } from "@muster/schema";
import type { Directory } from "../directory.ts";
import type { Board } from "./board.ts";
import type { Scene } from "./bond.ts";
import { earlierVersion, endEpisode, reopen, startsEpisode, takesEpisode, taskOfSeries } from "./episodes.ts";
import { hardBonds } from "./evidence.ts";
import { closedAt, type Fusion, Ledger, type Seat, type Task } from "./ledger.ts";
import { LooseRemarks } from "./loose.ts";
import { canonicalName, taskNumberIn } from "./names.ts";
import { withoutAmbiguity } from "./naming.ts";
import { shelveRepeats, thinOutRepeats } from "./repeats.ts";
import { TextMatcher } from "./text.ts";
import { followSource, isOpenAtSource, link, unite } from "./unite.ts";

export type { Fusion };

interface Stage extends Scene {
  text: TextMatcher;
  loose: LooseRemarks;
  muted: Set<string>;
}

interface Context {
  now: Instant;
  directory: Directory;
  /** The candidates are only some of their version's, so one that is missing is not gone. */
  isPart?: boolean;
}

/** Puts each candidate in a task, new or old, so that one problem is one task. Candidates come in fusion order. */
export function fuse(candidates: Candidate[], board: Board, context: Context): Fusion {
  const scene = { ...context, ledger: new Ledger(board) };
  const mutes = board.mutes.filter(({ until }) => until > context.now);
  const stage = {
    ...scene,
    text: new TextMatcher(scene),
    loose: new LooseRemarks(board.loose ?? []),
    muted: new Set(mutes.map(({ key }) => canonicalName(key))),
  };
  for (const version of Map.groupBy(candidates, ({ signal, at }) => `${signal} ${at}`).values()) {
    if (!context.isPart) withdrawGone(version, stage);
    for (const candidate of version) admit(withoutAmbiguity(candidate, stage), stage);
  }
  return stage.ledger.close();
}

function withdrawGone(version: Candidate[], stage: Stage): void {
  const slots = new Set(version.map(({ slot }) => slot));
  const seats = version.slice(0, 1).flatMap(({ signal }) => stage.ledger.ofSignal(signal));
  for (const seat of seats) if (!slots.has(seat.candidate.slot)) withdraw(seat, stage);
}

function withdraw(seat: Seat, stage: Stage): void {
  if (!isClosed(seat.candidate.state)) replace(seat, { ...seat.candidate, state: "dismissed" }, stage);
}

function admit(candidate: Candidate, stage: Stage): void {
  const earlier = earlierVersion(candidate, stage);
  stage.loose.forget(candidate.signal);
  finishNamedTasks(candidate, earlier?.candidate, stage);
  if (candidate.dropped) {
    if (!earlier) stage.ledger.drop(candidate, candidate.dropped);
    else if (!candidate.too_old) withdraw(earlier, stage);
  } else if (!earlier) arrive(candidate, undefined, stage);
  else if (startsEpisode(candidate, earlier.candidate)) recur(candidate, earlier, stage);
  else if (earlier.candidate.marks.ended) stage.ledger.drop(candidate, "It began while it was muted, and is over.");
  else update(candidate, earlier, stage);
}

/** `Fixes MU-7` closes a task once: if a person reopens it, a later version of the same change leaves it open. */
function finishNamedTasks(candidate: Candidate, earlier: Candidate | undefined, { ledger, now }: Stage): void {
  const finished = (by: Candidate | undefined): string[] =>
    (by?.marks.references ?? []).filter(({ relation }) => relation === "closes").map(({ name }) => name);
  for (const name of finished(candidate).filter((key) => !finished(earlier).includes(key))) {
    const task = ledger.task(taskNumberIn(name) ?? 0);
    if (task && task.owner === candidate.owner && closedAt(task, now) === null) ledger.setStatus(task, "done");
  }
}

export const MUTED = "It is muted.";

/** Whether one of these keys of mutes covers the candidate. */
export function isMuted({ kind, role, marks }: Candidate, { muted }: Pick<Stage, "muted">): boolean {
  if (muted.size === 0 || (kind !== "alert" && role !== "capture")) return false;
  return [...marks.names, canonicalName(marks.series ?? "")].some((name) => muted.has(name));
}

function recur(candidate: Candidate, earlier: Seat, stage: Stage): void {
  const silenced = isMuted(candidate, stage) && closedAt(earlier.task, stage.now) !== null;
  if (silenced || !takesEpisode(earlier.task, candidate, stage)) {
    endEpisode(earlier, stage);
    arrive(candidate, earlier.task, stage);
    return;
  }
  reopen(earlier.task, stage);
  if (earlier.candidate.marks.ended) stage.ledger.place(candidate, earlier.task);
  else update(candidate, earlier, stage);
}

function update(candidate: Candidate, earlier: Seat, stage: Stage): void {
  const placed = { ...candidate, joined: earlier.candidate.joined };
  replace(earlier, placed, stage);
  const bonds = hardBonds(placed, stage);
  link(placed, unite(placed, earlier.task, bonds, stage) ?? earlier.task, bonds, stage);
}

function replace(seat: Seat, candidate: Candidate, stage: Stage): void {
  const wasOpen = isOpenAtSource(seat.task);
  stage.ledger.vacate(seat);
  stage.ledger.place(candidate, seat.task);
  if (wasOpen) followSource(seat.task, stage);
}

function arrive(candidate: Candidate, lastEpisode: Task | undefined, stage: Stage): void {
  const { ledger } = stage;
  if (isMuted(candidate, stage)) {
    ledger.drop(candidate, MUTED);
    return;
  }
  const series = taskOfSeries(candidate, stage);
  const continued = series && takesEpisode(series, candidate, stage) ? series : undefined;
  if (continued) {
    if (!isClosed(candidate.state)) reopen(continued, stage);
    ledger.join(candidate, continued, candidate.role === "capture" ? "has the same key" : "is in the same alert group");
  }
  const bonds = [...hardBonds(candidate, stage), ...(continued ? [] : stage.text.bonds(candidate))];
  const task = unite(candidate, continued, bonds, stage) ?? standAlone(candidate, stage);
  if (!task) return;
  const before = lastEpisode ?? series;
  if (before && before.owner === task.owner) ledger.link(task, before, "episode");
  link(candidate, task, bonds, stage);
  thinOutRepeats(candidate, task, ledger);
  shelveRepeats(candidate, task, ledger);
  const waiting = stage.loose.takeFor({ candidate, task });
  for (const remark of waiting) ledger.join(remark, task, `about ${candidate.source_id}`);
}

function standAlone(candidate: Candidate, stage: Stage): Task | undefined {
  const reason = isHidden(candidate.role) ? reasonForNoTask(candidate, stage) : undefined;
  if (reason === undefined) return stage.ledger.create(candidate);
  stage.ledger.drop(candidate, reason);
  if (candidate.role === "remark") stage.loose.keep(candidate);
  return undefined;
}

function reasonForNoTask(candidate: Candidate, { text }: Stage): string | undefined {
  if (candidate.role === "remark") return "It asks for nothing and is about no task.";
  if (isClosed(candidate.state)) return "It was already finished.";
  const dismissed = text.dismissalOf(candidate);
  return dismissed && `It is like ${taskKey(dismissed.id)}, which a person dismissed.`;
}
