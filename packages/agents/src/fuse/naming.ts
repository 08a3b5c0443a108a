import { type Candidate, DAY, isClosed, type Reference, taskKey } from "@muster/schema";
import { difference, uniqBy } from "es-toolkit";
import { effectiveCandidates, stating } from "../derive/candidates.ts";
import { type Board, namedKey, namingKey } from "./board.ts";
import { answersTo, isBareNumber, taskNumberIn } from "./names.ts";
import { asksFor, sharedTerms } from "./wording.ts";
import {
  canSee,
  type Edge,
  type Entry,
  type FuseContext,
  type Fusion,
  isTalk,
  ownersDiffer,
  samePerson,
} from "./working-board.ts";

type EdgeLabel = Pick<Edge, "kind" | "reason">;

/** A bare `#12` cannot mean an item that was opened this long after it was written. */
const MAX_FORWARD_REFERENCE = 7 * DAY;
const RELATED: EdgeLabel = { kind: "related", reason: "mentioned" };

function isIncident({ role, kind, type }: Candidate): boolean {
  return role === "item" && (kind === "alert" || (kind === "issue" && type === "incident"));
}

function isFault({ kind, type }: Candidate): boolean {
  return kind === "issue" && (type === "bug" || type === "incident" || type === "security");
}

function isAbout(talk: Candidate, item: Candidate, { directory }: FuseContext): boolean {
  if (talk.role !== "request" || (talk.marks.action !== "review" && talk.type !== "review"))
    return item.role !== "review" && asksFor(talk, item);
  if (item.role === "review") return samePerson(talk.assignee, item.assignee, directory);
  return item.kind !== "pull_request" && !(item.type === "review" && ownersDiffer(talk, item, directory));
}

/** A link between whole signals says nothing of which of several findings it is meant for. */
function linkedTalk(talk: Candidate, item: Candidate, single: boolean, context: FuseContext): EdgeLabel | undefined {
  const onTopic = sharedTerms(talk, item).length >= (single ? 1 : 2);
  if (!onTopic && !(single && talk.marks.sole)) return undefined;
  return single && isAbout(talk, item, context) ? { kind: "talk", reason: `linked with ${item.source_id}` } : RELATED;
}

function betweenItems(from: Candidate, to: Candidate, { relation }: Reference): EdgeLabel {
  const [change, issue] = to.kind === "pull_request" ? [to, from] : [from, to];
  const fixes = relation === "fixes" || (relation === "link" && from === change);
  if (fixes && change.kind === "pull_request" && issue.kind !== "pull_request") {
    return { kind: "work", reason: `${change.source_id} fixes ${issue.source_id}` };
  }
  if (relation === "link" && ((isIncident(from) && isFault(to)) || (isFault(from) && isIncident(to)))) {
    return { kind: "work", reason: `${from.source_id} links ${to.source_id}: an incident and its bug` };
  }
  return RELATED;
}

/** What it means that `from` names `to`. It is the same whichever of them arrived first. */
function labelOf(from: Candidate, to: Candidate, reference: Reference, context: FuseContext): EdgeLabel | undefined {
  const { relation } = reference;
  if (relation === "about" && isAbout(from, to, context)) return { kind: "talk", reason: `about ${to.source_id}` };
  if (to.role === "review") return undefined;
  if (relation === "depends") return isClosed(from.state) ? undefined : { kind: "needs", reason: "blocked by" };
  if (relation !== "link" && relation !== "listed")
    return relation === "fixes" ? betweenItems(from, to, reference) : RELATED;
  if (isTalk(from)) return linkedTalk(from, to, relation === "link", context);
  return isTalk(to) ? linkedTalk(to, from, true, context) : betweenItems(from, to, reference);
}

export function isMeantBy(from: Candidate, { name, relation }: Reference, to: Candidate): boolean {
  if (relation === "thread" || from.signal === to.signal || to.marks.ended || from.marks.ended) return false;
  if (isBareNumber(name) && Date.parse(to.started) - Date.parse(from.at) > MAX_FORWARD_REFERENCE) return false;
  return answersTo(to.marks.names, name);
}

/** The one signal that a name means: of several, the one in the same source, else the one that is open. */
function resolve(from: Candidate, reference: Reference, { board }: FuseContext): Entry[] | "ambiguous" {
  const entries = board
    .withKey(namedKey(reference.name))
    .filter((entry) => canSee(from, entry) && isMeantBy(from, reference, entry.candidate));
  const readings = [
    entries,
    entries.filter(({ candidate }) => candidate.owner === from.owner),
    entries.filter(({ candidate }) => candidate.source === from.source),
    entries.filter(({ candidate }) => !isClosed(candidate.state)),
  ];
  const meant = readings.find((reading) => uniqBy(reading, ({ candidate }) => candidate.signal).length === 1);
  return meant ?? (entries.length > 0 ? "ambiguous" : []);
}

/** Forgets names that fit several items, so that no later one takes them for its own. */
export function withoutAmbiguity(candidate: Candidate, context: FuseContext): Candidate {
  const { references = [] } = candidate.marks;
  const clear = references.filter((reference) => resolve(candidate, reference, context) !== "ambiguous");
  if (clear.length === references.length) return candidate;
  return { ...candidate, marks: { ...candidate.marks, references: clear } };
}

function edgeToTask(from: Candidate, { relation }: Reference, id: number, { board }: FuseContext): Edge[] {
  const task = board.task(id);
  if (!task || relation === "closes" || (task.owner !== null && task.owner !== from.owner)) return [];
  const reason = `names ${taskKey(id)}`;
  if (relation === "depends") return isClosed(from.state) ? [] : [{ kind: "needs", task, reason }];
  if (relation === "fixes") return [{ kind: "work", task, reason }];
  const about = relation === "about" && stating(effectiveCandidates(task)).some((other) => asksFor(from, other));
  return [{ kind: about ? "talk" : "related", task, reason }];
}

function outgoing(from: Candidate, reference: Reference, context: FuseContext): Edge[] {
  const id = taskNumberIn(reference.name);
  if (id !== undefined) return edgeToTask(from, reference, id, context);
  const entries = resolve(from, reference, context);
  return (entries === "ambiguous" ? [] : entries).flatMap(({ candidate, task }) => {
    const label = labelOf(from, candidate, reference, context);
    return label ? [{ ...label, task, other: candidate }] : [];
  });
}

function incoming(to: Candidate, { candidate: from, task }: Entry, context: FuseContext): Edge[] {
  return (from.marks.references ?? []).flatMap((reference) => {
    if (!isMeantBy(from, reference, to)) return [];
    const answered = task.candidates.some((other) => other.signal !== to.signal && isMeantBy(from, reference, other));
    const label = answered ? undefined : labelOf(from, to, reference, context);
    return label ? [{ ...label, kind: label.kind === "needs" ? "needed" : label.kind, task, other: from }] : [];
  });
}

/** Edges to all that a candidate names, and all that has named it. */
export function referenceEdges(candidate: Candidate, context: FuseContext): Edge[] {
  const { names: own, references = [] } = candidate.marks;
  const referrers = new Set(own.flatMap((name) => context.board.withKey(namingKey(name))));
  return [
    ...references.flatMap((reference) => outgoing(candidate, reference, context)),
    ...[...referrers]
      .filter((entry) => canSee(candidate, entry))
      .flatMap((entry) => incoming(candidate, entry, context)),
  ];
}

export interface LiftedBlocker {
  task: number;
  /** As the item named it. */
  name: string;
}

function blockersOf({ marks: { references = [] } }: Candidate): string[] {
  return references.filter(({ relation }) => relation === "depends").map(({ name }) => name);
}

/** What items were blocked by in their earlier version, and no longer are. */
export function liftedBlockers(board: Board, { placed }: Fusion): LiftedBlocker[] {
  const blocked = board.tasks.flatMap(({ candidates }) => candidates).filter((earlier) => blockersOf(earlier).length);
  const earlierOf = Map.groupBy(blocked, ({ signal }) => signal);
  return placed.flatMap(({ candidate, task }) => {
    const earlier = earlierOf.get(candidate.signal)?.find(({ slot }) => slot === candidate.slot);
    if (!earlier || task === null) return [];
    return difference(blockersOf(earlier), blockersOf(candidate)).map((name) => ({ task, name }));
  });
}

export function isNamed(name: string, task: number, { marks }: Candidate): boolean {
  return taskNumberIn(name) === task || answersTo(marks.names, name);
}
