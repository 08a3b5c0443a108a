/** A number for each small whole number, 0 until it is set. */
export class Column {
  #values = new Float32Array(1024);

  get(at: number): number {
    return at < this.#values.length ? (this.#values[at] as number) : 0;
  }

  set(at: number, value: number): void {
    this.upTo(at)[at] = value;
  }

  /** Returns the value that was there before. */
  add(at: number, amount: number): number {
    const before = this.get(at);
    this.set(at, before + amount);
    return before;
  }

  /** Returns the value, and leaves 0. */
  take(at: number): number {
    const value = this.get(at);
    this.set(at, 0);
    return value;
  }

  /** The values themselves, with room up to `last`, for a loop that cannot afford a call for each. */
  upTo(last: number): Float32Array {
    if (last >= this.#values.length) this.#grow(2 * last);
    return this.#values;
  }

  #grow(length: number): void {
    const values = new Float32Array(length);
    values.set(this.#values);
    this.#values = values;
  }
}
