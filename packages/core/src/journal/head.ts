import { addAbortListener } from "node:events";
import type { Runtime } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { numberEvents } from "./journal.ts";

/** Watches the journal's last position for all the followers in one process, so that idle ones cost no queries. */
export class JournalHead {
  readonly #runtime: Runtime;
  readonly #waiters = new Map<() => void, number>();
  #position = 0;
  #watching?: Promise<void>;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Says yes once the journal has grown past `position`, and no if the time is up or the signal aborts first. */
  async passes(position: number, milliseconds: number, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (this.#watching && this.#position > position) return true;
    const { promise: woken, resolve: wake } = Promise.withResolvers<void>();
    using _timer = setTimeout(wake, milliseconds);
    using _listener = addAbortListener(signal, () => wake());
    this.#waiters.set(wake, position);
    this.#watch();
    await woken;
    this.#waiters.delete(wake);
    return !signal.aborted && this.#position > position;
  }

  #watch(): void {
    this.#watching ??= this.#runtime.committed
      .until(() => this.#look(), Number.POSITIVE_INFINITY)
      .then(() => {
        this.#watching = undefined;
        if (this.#waiters.size) this.#watch();
      });
  }

  /** Says whether everyone has left. */
  async #look(): Promise<boolean> {
    if (!this.#waiters.size) return true;
    try {
      this.#position = await numberEvents(systemContext(this.#runtime, "sweep"));
      for (const [wake, position] of this.#waiters) if (this.#position > position) wake();
    } catch (err) {
      this.#runtime.log.debug({ err }, "could not look at the journal");
    }
    return false;
  }
}
