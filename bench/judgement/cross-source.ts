// Measures Fuse on a model-labelled set of problems told across sources: node bench/judgement/cross-source.ts

import { triage } from "@muster/agents/triage";
import { defaultSettings, type Task } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { round, uniq } from "es-toolkit";
import { readTellings, type Telling } from "./cross-source-data.ts";

/** No rule may be tuned on this scene or a later one. */
const FIRST_HELD_OUT = 34;

type Placed = Telling & { tasks: Task[] };
type Pair = [Placed, Placed];

function place(tellings: Telling[]): Placed[] {
  const now =
    tellings
      .map(({ signal }) => signal.at)
      .sort()
      .at(-1) ?? "";
  const members = uniq(tellings.flatMap(({ owner }) => owner ?? [])).map((name) => ({ name }));
  const { tasks } = triage(
    { signals: tellings, members },
    { now, settings: defaultSettings("UTC"), owner: "owner", mailText },
  );
  return tellings.map((telling) => ({
    ...telling,
    tasks: tasks.filter(({ signals }) => signals.some(({ id }) => id === telling.signal.id)),
  }));
}

function isOneProblem([a, b]: Pair): boolean {
  return a.problem !== undefined && a.problem === b.problem;
}

function isMerged([a, b]: Pair): boolean {
  return a.tasks.some((task) => b.tasks.includes(task));
}

function isSuggested([a, b]: Pair): boolean {
  return suggests(a, b) || suggests(b, a);
}

function suggests(from: Placed, to: Placed): boolean {
  const likely = from.tasks.flatMap(({ similar }) => similar.filter((other) => other.likely));
  return likely.some(({ id }) => to.tasks.some((task) => task.id === id));
}

function share<Item>(items: Item[], test: (item: Item) => boolean): string {
  const hits = items.filter(test).length;
  return `${round(hits / items.length, 3)} (${hits} of ${items.length})`;
}

/** A task is right if all its signals tell of work, and it has the owner whom they ask, or none if they ask nobody. */
function isRight(task: Task, placed: Placed[]): boolean {
  const told = placed.filter(({ tasks }) => tasks.includes(task));
  const owners = told.flatMap(({ owner }) => owner ?? []);
  const hasOwner = task.assignee === null ? owners.length === 0 : owners.includes(task.assignee);
  return hasOwner && told.every(({ problem }) => problem !== undefined);
}

function measure(tellings: Telling[]): Record<string, string | number> {
  const placed = place(tellings);
  const pairs = placed.flatMap((a, index) => placed.slice(index + 1).map((b): Pair => [a, b]));
  const same = pairs.filter(isOneProblem);
  // Each telling is also triaged alone, since most hidden tasks vanish into an issue or alert when all come together.
  const alone = tellings.flatMap((telling) => place([telling]));
  const hiddenTodo = uniq(alone.flatMap(({ tasks }) => tasks)).filter(
    ({ hidden, status }) => hidden && status === "todo",
  );
  return {
    signals: placed.length,
    "problems told more than once": uniq(same.map(([{ problem }]) => problem)).length,
    "merge precision": share(pairs.filter(isMerged), isOneProblem),
    "merge recall": share(same, isMerged),
    "recall with suggestions": share(same, (pair) => isMerged(pair) || isSuggested(pair)),
    "suggestion precision": share(pairs.filter(isSuggested), isOneProblem),
    "hidden todo tasks right": share(hiddenTodo, (task) => isRight(task, alone)),
  };
}

const tellings = readTellings("cross-source.csv");
const parts = Object.groupBy(tellings, ({ scene }) => (scene >= FIRST_HELD_OUT ? "held out" : "tuned on"));
for (const [name, part] of Object.entries(parts)) console.log(name, measure(part));
