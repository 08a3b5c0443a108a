export interface Scored {
  id: number;
  score: number;
}

/** The best few of many, best first. Of two equals, the older task wins. */
export class Shortlist {
  readonly best: Scored[] = [];
  readonly #size: number;
  /** A score below this will not get on the list. */
  bar = 0;

  constructor(size: number) {
    this.#size = size;
  }

  offer(id: number, score: number): void {
    let place = this.best.length;
    for (; place > 0; place--) {
      const above = this.best[place - 1] as Scored;
      if (above.score > score || (above.score === score && above.id < id)) break;
      this.best[place] = above;
    }
    this.best[place] = { id, score };
    if (this.best.length <= this.#size) return;
    this.best.pop();
    this.bar = (this.best[this.#size - 1] as Scored).score;
  }
}
