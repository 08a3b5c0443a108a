import { LINE_FEED } from "../lines.ts";

/** The unread beginning of a stream. */
export class Window {
  bytes = Buffer.alloc(0);
  ended = false;
  /** How many bytes came before it. */
  offset = 0;
  /** The line on which it begins. */
  line = 1;
  readonly #chunks: AsyncGenerator<Uint8Array>;

  constructor(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>) {
    this.#chunks = (async function* () {
      yield* stream;
    })();
  }

  /** Reads until it holds more than `size` bytes or the stream ends. */
  async fill(size: number): Promise<void> {
    const chunks: Uint8Array[] = [this.bytes];
    let held = this.bytes.length;
    while (held <= size && !this.ended) {
      const next = await this.#chunks.next();
      this.ended = next.done === true;
      if (next.done) break;
      chunks.push(next.value);
      held += next.value.length;
    }
    if (chunks.length > 1) this.bytes = Buffer.concat(chunks);
  }

  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    this.offset += taken.length;
    for (let at = taken.indexOf(LINE_FEED); at !== -1; at = taken.indexOf(LINE_FEED, at + 1)) this.line++;
    return taken;
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }
}
