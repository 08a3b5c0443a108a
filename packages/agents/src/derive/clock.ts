import { type Instant, toInstant } from "@muster/schema";

/** Answers whether spans of time have run out, and remembers the first that has not. */
export class Clock {
  readonly #now: number;
  #next = Number.POSITIVE_INFINITY;

  constructor(now: Instant) {
    this.#now = Date.parse(now);
  }

  hasPassed(span: number, since: Instant): boolean {
    const end = Date.parse(since) + span;
    if (end > this.#now) this.#next = Math.min(this.#next, end);
    return end <= this.#now;
  }

  nextChange(): Instant | null {
    return Number.isFinite(this.#next) ? toInstant(this.#next) : null;
  }
}
