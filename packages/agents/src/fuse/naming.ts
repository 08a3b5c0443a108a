import { type Candidate, DAY, isClosed, type Reference, taskKey } from "@muster/schema";
import { uniqBy } from "es-toolkit";
import { stating, voicesOf } from "../derive/candidates.ts";
import { namedKey, namingKey } from "./board.ts";
import { type Bond, canSee, isTalk, ownersDiffer, type Scene, samePerson } from "./bond.ts";
import type { Seat } from "./ledger.ts";
import { answersTo, isBareNumber, taskNumberIn } from "./names.ts";
import { asksFor, sharedTerms } from "./terms.ts";

type Tie = Pick<Bond, "kind" | "reason">;

/** A bare `#12` cannot mean an item that was opened this long after it was written. */
const FORESIGHT = 7 * DAY;
const RELATED: Tie = { kind: "related", reason: "mentioned" };

function isIncident({ role, kind, type }: Candidate): boolean {
  return role === "item" && (kind === "alert" || (kind === "issue" && type === "incident"));
}

function isFault({ kind, type }: Candidate): boolean {
  return kind === "issue" && (type === "bug" || type === "incident" || type === "security");
}

function isAbout(talk: Candidate, item: Candidate, { directory }: Scene): boolean {
  if (talk.role !== "request" || (talk.marks.action !== "review" && talk.type !== "review"))
    return item.role !== "review" && asksFor(talk, item);
  if (item.role === "review") return samePerson(talk.assignee, item.assignee, directory);
  return item.type === "review" && item.kind !== "pull_request" && !ownersDiffer(talk, item, directory);
}

/** A link between whole signals says nothing of which of several findings it is meant for. */
function linkedTalk(talk: Candidate, item: Candidate, single: boolean, scene: Scene): Tie | undefined {
  const onTopic = sharedTerms(talk, item).length >= (single ? 1 : 2);
  if (!onTopic && !(single && talk.marks.sole)) return undefined;
  return single && isAbout(talk, item, scene) ? { kind: "talk", reason: `linked with ${item.source_id}` } : RELATED;
}

function betweenItems(from: Candidate, to: Candidate, { relation }: Reference): Tie {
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
function tieOf(from: Candidate, to: Candidate, reference: Reference, scene: Scene): Tie | undefined {
  const { relation } = reference;
  if (relation === "about" && isAbout(from, to, scene)) return { kind: "talk", reason: `about ${to.source_id}` };
  if (to.role === "review") return undefined;
  if (relation === "depends") return isClosed(from.state) ? undefined : { kind: "needs", reason: "blocked by" };
  if (relation !== "link" && relation !== "listed")
    return relation === "fixes" ? betweenItems(from, to, reference) : RELATED;
  if (isTalk(from)) return linkedTalk(from, to, relation === "link", scene);
  return isTalk(to) ? linkedTalk(to, from, true, scene) : betweenItems(from, to, reference);
}

export function isMeantBy(from: Candidate, { name, relation }: Reference, to: Candidate): boolean {
  if (relation === "thread" || from.signal === to.signal || to.marks.ended || from.marks.ended) return false;
  if (isBareNumber(name) && Date.parse(to.started) - Date.parse(from.at) > FORESIGHT) return false;
  return answersTo(to.marks.names, name);
}

/** The one signal that a name means: of several, the one in the same source, else the one that is open. */
function resolve(from: Candidate, reference: Reference, { ledger }: Scene): Seat[] | "ambiguous" {
  const seats = ledger
    .withKey(namedKey(reference.name))
    .filter((seat) => canSee(from, seat) && isMeantBy(from, reference, seat.candidate));
  const readings = [
    seats,
    seats.filter(({ candidate }) => candidate.owner === from.owner),
    seats.filter(({ candidate }) => candidate.source === from.source),
    seats.filter(({ candidate }) => !isClosed(candidate.state)),
  ];
  const meant = readings.find((reading) => uniqBy(reading, ({ candidate }) => candidate.signal).length === 1);
  return meant ?? (seats.length > 0 ? "ambiguous" : []);
}

/** Forgets names that fit several items, so that no later one takes them for its own. */
export function withoutAmbiguity(candidate: Candidate, scene: Scene): Candidate {
  const { references = [] } = candidate.marks;
  const clear = references.filter((reference) => resolve(candidate, reference, scene) !== "ambiguous");
  return clear.length === references.length
    ? candidate
    : { ...candidate, marks: { ...candidate.marks, references: clear } };
}

function bondToTask(from: Candidate, { relation }: Reference, id: number, { ledger }: Scene): Bond[] {
  const task = ledger.task(id);
  if (!task || relation === "closes" || (task.owner !== null && task.owner !== from.owner)) return [];
  const reason = `names ${taskKey(id)}`;
  if (relation === "depends") return isClosed(from.state) ? [] : [{ kind: "needs", task, reason }];
  if (relation === "fixes") return [{ kind: "work", task, reason }];
  const about = relation === "about" && stating(voicesOf(task)).some((other) => asksFor(from, other));
  return [{ kind: about ? "talk" : "related", task, reason }];
}

function outgoing(from: Candidate, reference: Reference, scene: Scene): Bond[] {
  const id = taskNumberIn(reference.name);
  if (id !== undefined) return bondToTask(from, reference, id, scene);
  const seats = resolve(from, reference, scene);
  return (seats === "ambiguous" ? [] : seats).flatMap(({ candidate, task }) => {
    const tie = tieOf(from, candidate, reference, scene);
    return tie ? [{ ...tie, task, other: candidate }] : [];
  });
}

function incoming(to: Candidate, { candidate: from, task }: Seat, scene: Scene): Bond[] {
  return (from.marks.references ?? []).flatMap((reference) => {
    if (!isMeantBy(from, reference, to)) return [];
    const answered = task.candidates.some((other) => other.signal !== to.signal && isMeantBy(from, reference, other));
    const tie = answered ? undefined : tieOf(from, to, reference, scene);
    return tie ? [{ kind: tie.kind === "needs" ? "needed" : tie.kind, reason: tie.reason, task, other: from }] : [];
  });
}

/** Bonds with all that a candidate names, and all that has named it. */
export function namingBonds(candidate: Candidate, scene: Scene): Bond[] {
  const { names: own, references = [] } = candidate.marks;
  const namers = new Set(own.flatMap((name) => scene.ledger.withKey(namingKey(name))));
  return [
    ...references.flatMap((reference) => outgoing(candidate, reference, scene)),
    ...[...namers].filter((seat) => canSee(candidate, seat)).flatMap((seat) => incoming(candidate, seat, scene)),
  ];
}
