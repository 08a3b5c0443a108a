import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "@muster/schema";

/** Far beyond what a busy machine needs: whatever takes this long is stuck. */
export const PATIENCE = 4 * MINUTE;
const PAUSE = 250;

export class Hopeless extends Error {}

/** Tries until it succeeds, or fails as `Hopeless`. */
export async function patiently<Result>(attempt: () => Promise<Result> | Result): Promise<Result> {
  for (const deadline = performance.now() + PATIENCE; ; await sleep(PAUSE)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Hopeless || performance.now() > deadline) throw error;
    }
  }
}
