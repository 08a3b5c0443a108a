import type { Candidate } from "@muster/schema";
import { difference } from "es-toolkit";
import type { Board } from "./board.ts";
import { answersTo, taskNumberIn } from "./names.ts";
import type { Fusion } from "./working-board.ts";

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
