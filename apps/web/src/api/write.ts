import { messageOf } from "@muster/schema";
import type { Input, OperationName, Output } from "@muster/schema/operations/index";
import { createShared } from "../kit/shared.ts";
import { complain, tell } from "../kit/toasts.tsx";
import { api, refresh } from "./read.ts";

/** Takes a change back, and says in words what came of that. */
export type Undo = () => Promise<string>;

export interface Outcome {
  said?: string;
  undo?: Undo;
}

interface WriteOptions<Answer> {
  outcome?: Outcome | ((answer: Answer) => Outcome);
  /** The rows that it takes off their lists. They go at once, and come back if it is refused. */
  removes?: string[];
}

export const leaving = createShared<string[]>([]);

const undoable: Undo[] = [];
let lastTurn: Promise<unknown> = Promise.resolve();

/** Keys come faster than answers, and an undo must not overtake what it undoes. */
function inTurn<Answer>(work: () => Promise<Answer>): Promise<Answer | undefined> {
  const turn = lastTurn.then(work).catch((error) => void complain(messageOf(error)));
  lastTurn = turn;
  return turn;
}

/** Makes a change and shows its effects. A refusal is shown to the user, and then the answer is `undefined`. */
export async function write<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  { outcome = {}, removes = [] }: WriteOptions<Output<Name>> = {},
): Promise<Output<Name> | undefined> {
  leaving.set([...leaving.get(), ...removes]);
  const answer = await inTurn(async () => {
    const given = await api(name, input);
    const { said, undo } = typeof outcome === "function" ? outcome(given) : outcome;
    undoable.push(undo ?? (async () => "The last change cannot be undone. Undo again for the one before it."));
    if (said) tell(said, undo && { label: "Undo", run: undoLast });
    return given;
  });
  await refresh();
  leaving.set(leaving.get().filter((id) => !removes.includes(id)));
  return answer;
}

export async function undoLast(): Promise<void> {
  await inTurn(async () => {
    const undo = undoable.at(-1);
    tell(undo ? await undo() : "Nothing to undo.");
    undoable.pop();
  });
  await refresh();
}

async function undoTaskChange(): Promise<string> {
  const { undone, kept } = await api("undo", {});
  if (kept[0]) return `${kept[0].task_id} stays as it is: ${kept[0].why}`;
  const ids = new Set(undone.map(({ task_id }) => task_id));
  return ids.size
    ? `Undid the change to ${ids.size > 3 ? `${ids.size} tasks` : [...ids].join(", ")}`
    : "Nothing to undo.";
}

/** The outcome of a change to tasks, which the store can take back. */
export function changed(said: string): Outcome {
  return { said, undo: undoTaskChange };
}
