// Puts a language model's findings in the place of those that their messages had.
import { type Candidate, isClosed, isHidden } from "@muster/schema";
import { partition, sortBy, uniq } from "es-toolkit";
import { effectiveCandidates } from "../derive/candidates.ts";
import { byFusionOrder } from "../order.ts";
import type { Board } from "./board.ts";
import { explicitEdges } from "./edges.ts";
import { admit, type FuseState, standAlone, startFusion } from "./fuse.ts";
import { link, unite } from "./unite.ts";
import { closedByPerson, type Edge, type Entry, type FuseContext, type Fusion, type Task } from "./working-board.ts";

/** A model's verdicts on one batch, as far as code has found them sound. */
export interface TalkReview {
  model: string;
  /** All that its messages have now. */
  candidates: Candidate[];
  /** What they had before and keep, since the model has not judged it. */
  spared: Pick<Candidate, "signal" | "slot">[];
  /** The tasks that it saw. */
  shown: number[];
  /** By finding, the task that it is about. As mere evidence, it changes none of that task's fields. */
  about: Map<string, { task: number; isEvidence: boolean }>;
  /** Groups of tasks that are each one piece of work. */
  joins: number[][];
}

interface ReviewState extends FuseState {
  review: TalkReview;
  /** What has been taken off the board, and has not been replaced yet. */
  former: Map<string, Entry>;
  /** Where each of the model's findings has gone. */
  placed: Entry[];
}

function nameOf({ signal, slot }: Pick<Candidate, "signal" | "slot">): string {
  return `${signal} ${slot}`;
}

/** It says what its task is, and has not been taken back. */
export function isStating({ role, state }: Candidate): boolean {
  return role !== "remark" && !(isHidden(role) && state === "dismissed");
}

function isEmpty(task: Task): boolean {
  return !effectiveCandidates(task).some(isStating);
}

function hasMembersFields({ overrides }: Task): boolean {
  return Object.keys(overrides).length > 0;
}

/** A member has done something to the task since the message was sent, and so may have counted on it. */
function isTouched({ candidate, task }: Entry): boolean {
  return (task.touched_at ?? "") >= candidate.at || (isEmpty(task) && hasMembersFields(task));
}

/** People may have seen it as work, so no model takes it away unseen. */
function wasSure({ starts_in, urgency, marks, withdrawn, state }: Candidate): boolean {
  return state === "open" && (starts_in === "todo" || urgency === "critical" || (!!withdrawn && !!marks.reviewed));
}

function inInbox(candidate: Candidate, withdrawn: string): Candidate {
  const urgency = candidate.urgency === "critical" && candidate.urgency_from !== "source" ? "high" : candidate.urgency;
  return { ...candidate, starts_in: "triage", urgency, settles: undefined, withdrawn };
}

function asEvidence(candidate: Candidate): Candidate {
  return { ...candidate, role: "remark", supports: true, assignee: undefined, due: undefined, settles: undefined };
}

function formerOf(candidate: Candidate, { former, board }: ReviewState): Entry | undefined {
  const entry = former.get(nameOf(candidate));
  return entry && { ...entry, task: board.task(entry.task.id) as Task };
}

/** The model's word on a task that it saw holds against a mere mention of that task, or a shared thread. */
function exactEdges(part: Candidate, state: ReviewState): Edge[] {
  const isUnseenItem = (task: Task): boolean =>
    !state.review.shown.includes(task.id) && task.candidates.some(({ role }) => !isHidden(role));
  return explicitEdges(part, state).map((edge) =>
    edge.kind === "talk" && !isUnseenItem(edge.task) ? { ...edge, kind: "related" } : edge,
  );
}

/** What the finding's former parts leave of its standing. */
function withHistory(parts: Candidate[], state: ReviewState): Candidate[] {
  const before = parts.flatMap((part) => formerOf(part, state)?.candidate ?? []).filter(wasSure);
  const [lead] = parts as [Candidate];
  const [own, builtIn] = partition(before, ({ made_by, withdrawn }) => made_by === "model" && !withdrawn);
  if (own.length > 0) return parts.map((part) => ({ ...part, starts_in: "todo" }));
  if (lead.settles && builtIn.length > 0 && !state.review.about.has(lead.marks.finding ?? ""))
    return parts.map((part) => inInbox(part, `${state.review.model} says that this is done.`));
  const isLowered =
    builtIn.some(({ urgency }) => urgency === "critical") && !["critical", "high"].includes(lead.urgency);
  return isLowered ? parts.map((part) => ({ ...part, starts_in: "triage" })) : parts;
}

function placeFinding(found: Candidate[], state: ReviewState): void {
  const { board, review } = state;
  const about = review.about.get(found[0]?.marks.finding ?? "");
  const reason = `${review.model} takes it for the same work`;
  const keeps = (entry?: Entry): entry is Entry => entry !== undefined && (isEmpty(entry.task) || isTouched(entry));
  let own: Task | undefined;
  // A part that can keep its task goes first, so that the finding keeps its id.
  for (const part of sortBy(withHistory(found, state), [(it) => !keeps(formerOf(it, state))])) {
    const former = formerOf(part, state);
    const kept = keeps(former) ? former.task : undefined;
    state.former.delete(nameOf(part));
    if (kept) board.place(part, kept);
    const named = about && board.task(about.task);
    const targets = uniq([named, own && board.task(own.id)]).filter((task) => task !== undefined);
    const edges = [...targets.map((task): Edge => ({ kind: "verdict", task, reason })), ...exactEdges(part, state)];
    const isDismissed =
      named && closedByPerson(named) && named.overrides.status === "dismissed" && part.urgency !== "critical";
    const task = unite(part, kept, edges, state) ?? standAlone(part, state, isDismissed ? named : undefined);
    if (!task) continue;
    link(part, task, edges, state);
    own ??= task;
    state.placed.push({ candidate: part, task });
    const entry = board.ofSignal(part.signal).find(({ candidate }) => candidate.slot === part.slot);
    if (!entry || !about?.isEvidence || task !== board.task(about.task)) continue;
    board.remove(entry);
    board.place(asEvidence(entry.candidate), task);
  }
}

/** What becomes of a finding that the model has not listed, and that is all that its task has. */
function withdrawn(candidate: Candidate, reason: string): Candidate {
  if (isClosed(candidate.state)) return candidate;
  const marks = { ...candidate.marks, reviewed: true };
  return wasSure(candidate)
    ? inInbox({ ...candidate, marks }, reason)
    : { ...candidate, marks, state: "dismissed", withdrawn: reason };
}

function withdraw(entry: Entry, { board, review, placed }: ReviewState): void {
  const { candidate, task } = entry;
  const reason = `${review.model} read its conversation, and found no open work in this.`;
  const cover = placed.find(
    ({ candidate: part }) => part.signal === candidate.signal && part.context?.includes(candidate.quote),
  );
  const home = cover && board.task(cover.task.id);
  if (isTouched(entry)) board.place(candidate, task);
  else if (!isEmpty(task)) board.drop(candidate, reason);
  else if (home?.owner !== task.owner) board.place(withdrawn(candidate, reason), task);
  else {
    board.merge(task, home, `${review.model} takes it for the same work`);
    board.drop(candidate, "It is part of other work in its message.");
  }
}

function join(ids: number[], state: ReviewState): void {
  const { board, review } = state;
  for (const [at, id] of ids.entries()) {
    for (const otherId of ids.slice(0, at)) {
      const [own, task] = [board.task(id), board.task(otherId)];
      const lead = own && effectiveCandidates(own).find(isStating);
      if (!lead || !task || own.owner !== task.owner || (hasMembersFields(own) && hasMembersFields(task))) continue;
      unite(lead, own, [{ kind: "verdict", task, reason: `${review.model} takes them for the same work` }], state);
    }
  }
}

/**
 * Takes the messages' candidates off the board, and places the model's. A finding keeps the task of the one whose
 * evidence it shares, unless that task is about other work too. What is left over is withdrawn.
 */
export function fuseReview(review: TalkReview, stored: Board, options: Omit<FuseContext, "board">): Fusion {
  const state: ReviewState = { ...startFusion(stored, options), review, former: new Map(), placed: [] };
  const { board, former } = state;
  const spared = new Set(review.spared.map(nameOf));
  const candidates = review.candidates.toSorted(byFusionOrder);
  for (const entry of uniq(candidates.map(({ signal }) => signal)).flatMap((signal) => board.ofSignal(signal))) {
    const isTooOld = candidates.some((it) => it.too_old && nameOf(it) === nameOf(entry.candidate));
    if (spared.has(nameOf(entry.candidate)) || isTooOld) continue;
    board.leave(entry);
    former.set(nameOf(entry.candidate), entry);
  }
  const [remarks, parts] = partition(candidates, ({ role, dropped }) => role === "remark" || dropped !== undefined);
  for (const found of Map.groupBy(parts, ({ marks }) => marks.finding).values())
    placeFinding(sortBy(found, [({ supports }) => supports === true]), state);
  for (const ids of review.joins) join(ids, state);

  const replaced = new Set(remarks.map(nameOf));
  const leftOver = [...former.values()].filter(({ candidate }) => !replaced.has(nameOf(candidate)));
  // A task that goes to the inbox keeps its lead, and one that is dismissed keeps all its words.
  for (const { candidate } of sortBy(leftOver, [
    (it) => !wasSure(it.candidate),
    (it) => it.candidate.supports === true,
  ])) {
    if (candidate.role === "remark") board.drop(candidate, "Its message was judged again.");
    else withdraw(formerOf(candidate, state) as Entry, state);
  }
  for (const remark of remarks) admit(remark, state);
  return board.close();
}
