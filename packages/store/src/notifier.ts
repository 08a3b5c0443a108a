import { addAbortListener } from "node:events";
import { throttle } from "es-toolkit";
import type postgres from "postgres";
import type { MemberStore } from "./store.ts";

const PAUSE = 50;

/** Lets any process wake those that wait for something. A notification can be lost, so waiters also look by themselves. */
export class Notifier {
  readonly #pool: postgres.Sql;
  readonly #channel: string;
  readonly #waiters = new Set<() => void>();
  #listening?: Promise<unknown>;

  constructor(pool: postgres.Sql, channel: string) {
    this.#pool = pool;
    this.#channel = channel;
  }

  /** Sent when the store's transaction commits. */
  async notify(store: MemberStore): Promise<void> {
    await store.upkeep.notify(this.#channel);
  }

  /**
   * Notifies outside any transaction, and at most 20 times a second. It is for hot paths: transactions that notify commit
   * one at a time.
   */
  readonly notifySoon = throttle(() => void this.#pool.notify(this.#channel, "").catch(() => {}), PAUSE);

  /** Looks after every notification, and at least every second, until `look` says yes, the time is up or the signal aborts. */
  async until(look: () => Promise<boolean>, milliseconds: number, signal?: AbortSignal): Promise<void> {
    const deadline = Date.now() + milliseconds;
    await this.#listen();
    for (let found = false; !found && Date.now() < deadline && !signal?.aborted; ) {
      const { promise: notified, resolve: wake } = Promise.withResolvers<void>();
      const timer = setTimeout(wake, Math.min(1000, deadline - Date.now()));
      this.#waiters.add(wake);
      using _ = signal && addAbortListener(signal, () => wake());
      try {
        found = await look();
        if (!found) await notified;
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
