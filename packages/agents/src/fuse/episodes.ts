import { type Candidate, DAY, isClosed } from "@muster/schema";
import { maxBy } from "es-toolkit";
import type { Scene } from "./bond.ts";
import { closedAt, closedByPerson, type Seat, type Task } from "./ledger.ts";

/** An alert that fires again this soon after its task closed is the same trouble. */
const REOPENS_WITHIN = DAY;

/** The candidate's earlier version or, after a muted spell, its latest episode. */
export function earlierVersion({ signal, slot }: Candidate, { ledger }: Scene): Seat | undefined {
  const seats = ledger.ofSignal(signal);
  const episodes = seats.filter(({ candidate }) => candidate.marks.ended && candidate.slot.startsWith(`${slot}@`));
  return (
    seats.find(({ candidate }) => candidate.slot === slot) ??
    maxBy(episodes, ({ candidate }) => Date.parse(candidate.at))
  );
}

export function startsEpisode(candidate: Candidate, earlier: Candidate): boolean {
  if (candidate.role !== "item" && candidate.role !== "review") return false;
  if (isClosed(candidate.state)) return false;
  return isClosed(earlier.state) || (candidate.kind === "alert" && candidate.started > earlier.started);
}

/** Whether a task takes a new episode, and so reopens if it was closed. What a person dismissed never does. */
export function takesEpisode(task: Task, candidate: Candidate, { now }: Scene): boolean {
  const closed = closedAt(task, now);
  if (closed === null) return true;
  // A private episode has no say in a shared task, and would lie unseen in it.
  if (candidate.role === "capture" || task.overrides.status === "dismissed" || task.owner !== candidate.owner)
    return false;
  const began = candidate.started > closed ? candidate.started : candidate.at;
  return candidate.kind !== "alert" || Date.parse(began) - Date.parse(closed) <= REOPENS_WITHIN;
}

export function reopen(task: Task, { ledger }: Scene): void {
  if (closedByPerson(task)) ledger.setStatus(task, null);
}

/** Leaves an episode with its task, under a slot that later versions of its signal don't replace. */
export function endEpisode(seat: Seat, { ledger }: Scene): void {
  const { candidate, task } = seat;
  if (candidate.marks.ended) return;
  const state = isClosed(candidate.state) ? candidate.state : "done";
  const marks = { ...candidate.marks, ended: true };
  ledger.vacate(seat);
  ledger.place({ ...candidate, slot: `${candidate.slot}@${candidate.at}`, state, marks }, task);
}

/** The open task of a candidate's alert group or capture key, else the latest one. */
export function taskOfSeries(candidate: Candidate, { ledger, now }: Scene): Task | undefined {
  const tasks = ledger
    .withKey(candidate.marks.series ?? "")
    .filter((seat) => seat.candidate.owner === candidate.owner)
    .map(({ task }) => task);
  const latestFirst = [...new Set(tasks)].sort((a, b) => b.id - a.id);
  return latestFirst.find((task) => closedAt(task, now) === null) ?? latestFirst[0];
}
