import type { Candidate } from "@muster/schema";
import { partition } from "es-toolkit";
import { closedBySource, voicesOf } from "../derive/candidates.ts";
import type { Bond, Scene } from "./bond.ts";
import { closedByPerson, type Task } from "./ledger.ts";
import { mayUnite } from "./vetoes.ts";

export function isOpenAtSource(task: Task): boolean {
  return closedBySource(voicesOf(task)) === null;
}

/** When its source closes, a task is finished even if a member had accepted or started it. */
export function followSource(task: Task, { ledger }: Scene): void {
  if (task.overrides.status && !closedByPerson(task) && !isOpenAtSource(task)) ledger.setStatus(task, null);
}

function isUniting({ kind }: Bond): boolean {
  return kind === "copy" || kind === "work" || kind === "talk" || kind === "text";
}

/** Follows each bond that no veto stops, and returns the task in which the candidate ends up, if any. */
export function unite(candidate: Candidate, start: Task | undefined, bonds: Bond[], scene: Scene): Task | undefined {
  const { ledger } = scene;
  let own = start;
  // Shared tasks come first, so that a private one has no say in how they turn out.
  const [shared, secret] = partition(bonds.filter(isUniting), ({ task }) => task.owner === null);
  for (const bond of [...shared, ...secret]) {
    const task = ledger.task(bond.task.id);
    if (!task || task === own || !mayUnite(candidate, own, { ...bond, task }, scene)) continue;
    const wasOpen = [task, own].some((side) => side?.overrides.status && isOpenAtSource(side));
    if (!own && candidate.owner === null && task.owner !== null) own = ledger.create(candidate);
    if (own) own = ledger.merge(own, task, bond.reason);
    else ledger.join(candidate, task, bond.reason);
    own ??= task;
    if (wasOpen) followSource(own, scene);
  }
  return own;
}

/** Private candidates make no links: a link follows its task into a shared one, where all would see it. */
export function link(candidate: Candidate, own: Task, bonds: Bond[], { ledger }: Scene): void {
  if (candidate.owner !== null) return;
  const stated = candidate.role === "remark" ? bonds.filter(({ kind }) => kind === "talk") : bonds;
  for (const { kind, task } of stated) {
    if (task.owner !== null) continue;
    if (kind === "needs") ledger.link(own, task, "depends");
    else if (kind === "needed") ledger.link(task, own, "depends");
    else ledger.link(own, task, "related");
  }
}
