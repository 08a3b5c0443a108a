import type { Instant, Similar } from "@muster/schema";
import { words } from "./words.ts";

export interface IndexedTask {
  id: number;
  title: string;
  text: string;
  opened_at: Instant;
  owner: string | null;
}

export class SimilarIndex {
  readonly #tasks = new Map<number, { owner: string | null; terms: Set<string> }>();

  set(task: IndexedTask): void {
    this.#tasks.set(task.id, { owner: task.owner, terms: new Set(words(task.title)) });
  }

  delete(id: number): void {
    this.#tasks.delete(id);
  }

  similarTo(id: number): Similar[] {
    const task = this.#tasks.get(id);
    if (!task) return [];
    const found: Similar[] = [];
    for (let earlier = id - 1; earlier > id - 200; earlier--) {
      const other = this.#tasks.get(earlier);
      if (!other || (other.owner !== null && other.owner !== task.owner)) continue;
      const shared = task.terms.intersection(other.terms);
      const score = shared.size / Math.sqrt(task.terms.size * other.terms.size);
      if (score > 0)
        found.push({ id: earlier, score, reason: `shares ${[...shared].join(", ")}`, likely: score > 0.7 });
    }
    return found.sort((a, b) => b.score - a.score).slice(0, 10);
  }
}
