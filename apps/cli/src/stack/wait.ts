import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 25;

/** Polls for a state of another process. False means that the time ran out. */
export async function waitUntil(holds: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
