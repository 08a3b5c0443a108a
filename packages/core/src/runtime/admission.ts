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

/** Refuses calls past the limits on rate and backlog, before they have any effect. It waits for nothing. */
export class Admission {
  readonly #store: Store;
  readonly #limits: Pick<Settings, "rateLimit" | "backlogLimit">;
  /** For each member, when the calls so far will have been paid off. */
  readonly #evenAt = new Map<string, number>();
  #isBacklogFull = false;
  #nextRead = 0;

  constructor(store: Store, limits: Pick<Settings, "rateLimit" | "backlogLimit">) {
    this.#store = store;
    this.#limits = limits;
  }

  admit(member: string, name: OperationName, input: object): void {
    const now = performance.now();
    this.#charge(member, now);
    if (!addsToBacklog(name, input)) return;
    if (now >= this.#nextRead) void this.#readBacklog();
    if (!this.#isBacklogFull) return;
    throw new MusterError(
      "unavailable",
      "Too much is waiting for triage, so this was not stored. Send it again shortly, and check that a worker is running.",
      { retry_after: BACKLOG_RETRY_SECONDS },
    );
  }

  #charge(member: string, now: number): void {
    const { rateLimit } = this.#limits;
    const evenAt = Math.max(now, this.#evenAt.get(member) ?? 0) + 1000 / rateLimit;
    const excess = (evenAt - now) / 1000 - BURST_SECONDS;
    if (excess > 0) {
      const message = `${member} has made more than ${rateLimit} calls a second. Slow down.`;
      throw new MusterError("rate_limited", message, { retry_after: Math.ceil(excess) });
    }
    this.#evenAt.set(member, evenAt);
  }

  async #readBacklog(): Promise<void> {
    this.#nextRead = Number.POSITIVE_INFINITY;
    const reading = this.#store.deliveries.isBacklogFull(this.#limits.backlogLimit, MOST_WAITING_RUNS);
    // If Postgres is away, the write itself will say so.
    this.#isBacklogFull = await reading.catch(() => false);
    this.#nextRead = performance.now() + BACKLOG_READ_EVERY;
  }
}
