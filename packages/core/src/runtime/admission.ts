import { MusterError } from "@muster/schema";
import { URGENT_SEVERITY } from "@muster/schema/operations/capture";
import type { OperationName } from "@muster/schema/operations/index";
import type { Store } from "@muster/store/store";
import type { Settings } from "../settings.ts";

/** Each holds a job tree in Redis. */
export const MOST_WAITING_RUNS = 10_000;
/** A member who has been quiet may spend this many seconds' worth of calls at once. */
export const BURST_SECONDS = 10;
const BACKLOG_READ_EVERY = 1000;
const BACKLOG_RETRY_SECONDS = 5;

function addsToBacklog(name: OperationName, { severity }: { severity?: unknown }): boolean {
  const isUrgent = typeof severity === "number" && severity >= URGENT_SEVERITY;
  return name === "run_start" || (name === "task_capture" && !isUrgent);
}

/** Refuses a call past the limits on rate and backlog, before it has any effect. It waits for nothing. */
export type Admit = (member: string, name: OperationName, input: object) => void;

export function admission(store: Store, limits: Pick<Settings, "rateLimit" | "backlogLimit">): Admit {
  /** For each member, when the calls so far will have been paid off. */
  const paidOffAt = new Map<string, number>();
  let isBacklogFull = false;
  let nextRead = 0;

  function charge(member: string, now: number): void {
    const paidOff = Math.max(now, paidOffAt.get(member) ?? 0) + 1000 / limits.rateLimit;
    const excess = (paidOff - now) / 1000 - BURST_SECONDS;
    if (excess > 0) {
      const message = `${member} has made more than ${limits.rateLimit} calls a second. Slow down.`;
      throw new MusterError("rate_limited", message, { retry_after: Math.ceil(excess) });
    }
    paidOffAt.set(member, paidOff);
  }

  async function readBacklog(): Promise<void> {
    nextRead = Number.POSITIVE_INFINITY;
    // If Postgres is away, the write itself will say so.
    isBacklogFull = await store.deliveries.isBacklogFull(limits.backlogLimit, MOST_WAITING_RUNS).catch(() => false);
    nextRead = performance.now() + BACKLOG_READ_EVERY;
  }

  return (member, name, input) => {
    const now = performance.now();
    charge(member, now);
    if (!addsToBacklog(name, input)) return;
    if (now >= nextRead) void readBacklog();
    if (!isBacklogFull) return;
    throw new MusterError(
      "unavailable",
      "Too much is waiting for triage, so this was not stored. Send it again shortly, and check that a worker is running.",
      { retry_after: BACKLOG_RETRY_SECONDS },
    );
  };
}
