import type { IssueSignal } from "./reports.ts";
import type { Rig } from "./rig.ts";

/** Gives the lines to print. */
export type Measure = (rig: Rig, reports: IssueSignal[]) => Promise<string[]>;

export async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
