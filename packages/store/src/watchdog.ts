import { connect, type Socket } from "node:net";
import { sumBy } from "es-toolkit";
import type postgres from "postgres";
import { connectPostgres } from "./connect.ts";

const BEAT = 1000;
/** Counted in beats and not in seconds, so that a process which was itself held up does not blame the server. */
const MOST_SILENT_BEATS = 5;

export type Dial = (options: { path?: string | false }, host: string, port: number) => Socket;

/**
 * A Postgres that is frozen, or behind a dead link, closes no connection, so queries would wait for many minutes.
 * A time limit on them would end honest long ones too. This pings on a connection of its own, and when nothing at all
 * has come for a while, it fails the queries of its pool until the server speaks again.
 */
export class Watchdog {
  readonly #sockets = new Set<Socket>();
  readonly #pinger: postgres.Sql;
  readonly #timer = setInterval(() => this.#beat(), BEAT).unref();
  #isPinging = false;
  #bytesHeard = 0;
  #silentBeats = 0;

  constructor(url: string) {
    this.#pinger = connectPostgres(url, { max: 1, backoff: 0, socket: this.#open } as never);
  }

  /** The `socket` option of the pool that it watches. */
  readonly dial: Dial = (...address) => {
    if (this.#silentBeats >= MOST_SILENT_BEATS) throw silence();
    return this.#open(...address);
  };

  close(): Promise<void> {
    clearInterval(this.#timer);
    return this.#pinger.end({ timeout: 0 });
  }

  readonly #open: Dial = ({ path }, host, port) => {
    const socket = connect(path ? { path } : { host, port, noDelay: true });
    this.#sockets.add(socket);
    return socket.once("close", () => this.#sockets.delete(socket));
  };

  #beat(): void {
    const bytes = sumBy([...this.#sockets], ({ bytesRead }) => bytesRead);
    if (bytes > this.#bytesHeard) this.#silentBeats = 0;
    else if (this.#isPinging && ++this.#silentBeats % MOST_SILENT_BEATS === 0) {
      for (const socket of this.#sockets) socket.destroy(silence());
    }
    this.#bytesHeard = bytes;
    if (!this.#isPinging) void this.#ping();
  }

  async #ping(): Promise<void> {
    this.#isPinging = true;
    // A refusal is no silence: queries learn of it by themselves.
    const isAnswered = await this.#pinger`select`.then(
      () => true,
      ({ code, cause }) => (cause?.code ?? code) !== "ETIMEDOUT",
    );
    if (isAnswered) this.#silentBeats = 0;
    this.#isPinging = false;
  }
}

function silence(): Error {
  return Object.assign(new Error("Postgres has gone silent"), { code: "ETIMEDOUT" });
}
