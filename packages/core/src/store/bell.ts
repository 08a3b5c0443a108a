import { addAbortListener } from "node:events";
import { throttle } from "es-toolkit";
import type { Pool, Sql } from "./database.ts";

const PAUSE_BETWEEN_RINGS = 50;

/** Lets any process wake those that wait for something. A ring can be lost, so waiters also look by themselves. */
export class Bell {
  readonly #pool: Pool;
  readonly #channel: string;
  readonly #waiters = new Set<() => void>();
  #listening?: Promise<unknown>;

  constructor(pool: Pool, channel: string) {
    this.#pool = pool;
    this.#channel = channel;
  }

  /** Rings when the transaction commits. */
  async ring(sql: Sql): Promise<void> {
    await sql`select pg_notify(${this.#channel}, '')`;
  }

  /**
   * Rings outside any transaction, and at most 20 times a second. It is for hot paths: transactions that notify commit
   * one at a time.
   */
  readonly ringSoon = throttle(() => void this.ring(this.#pool).catch(() => {}), PAUSE_BETWEEN_RINGS);

  /** Looks after every ring, and at least every second, until `look` says yes, the time is up or the signal aborts. */
  async until(look: () => Promise<boolean>, milliseconds: number, signal?: AbortSignal): Promise<void> {
    const deadline = Date.now() + milliseconds;
    await this.#listen();
    for (let found = false; !found && Date.now() < deadline && !signal?.aborted; ) {
      const { promise: rung, resolve: wake } = Promise.withResolvers<void>();
      const timer = setTimeout(wake, Math.min(1000, deadline - Date.now()));
      this.#waiters.add(wake);
      using _ = signal && addAbortListener(signal, () => wake());
      try {
        found = await look();
        if (!found) await rung;
      } finally {
        clearTimeout(timer);
        this.#waiters.delete(wake);
      }
    }
  }

  #listen(): Promise<unknown> {
    const wakeAll = (): void => {
      for (const wake of this.#waiters) wake();
    };
    this.#listening ??= this.#pool.listen(this.#channel, wakeAll).catch(() => {
      this.#listening = undefined;
    });
    return this.#listening;
  }
}
