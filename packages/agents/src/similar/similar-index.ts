import { crc32 } from "node:zlib";
import { DAY, type Instant, type Similar } from "@muster/schema";
import { Column } from "./column.ts";
import { defaultParameters, type Parameters } from "./parameters.ts";
import { Postings } from "./postings.ts";
import { Probe } from "./probe.ts";
import { reasonsFor } from "./reason.ts";
import { type Scored, Shortlist } from "./shortlist.ts";
import { Terms, termOf, type Vector } from "./terms.ts";

export interface IndexedTask {
  id: number;
  title: string;
  text: string;
  opened_at: Instant;
  /** The member to whom it is private. */
  owner: string | null;
}

interface Entry {
  title: string;
  owner: string | null;
  checksum: number;
  words: Vector;
  spelling: Vector;
}

/** The index reads no further into a task's text than this. */
export const CHARACTERS_INDEXED = 2000;
const LONGEST_TITLE = 300;
const COMPARED = 40;
const LISTED = 10;

/** Finds each task's most similar earlier tasks, at a cost that does not grow with the store. */
export class SimilarIndex {
  readonly #parameters: Parameters;
  readonly #entries = new Map<number, Entry>();
  readonly #opened = new Column();
  readonly #terms = new Terms();
  readonly #postings = new Postings();
  readonly #words = new Probe(this.#terms);
  readonly #spelling = new Probe(this.#terms);

  constructor(parameters: Parameters = defaultParameters) {
    this.#parameters = parameters;
  }

  /** Adds the task, or replaces what was known of it. */
  set(task: IndexedTask): void {
    const title = task.title.slice(0, LONGEST_TITLE);
    const text = task.text.slice(0, CHARACTERS_INDEXED);
    const checksum = crc32(text);
    const known = this.#entries.get(task.id);
    this.#opened.set(task.id, Date.parse(task.opened_at));
    if (known?.checksum === checksum && known.title === title && known.owner === task.owner) return;

    this.delete(task.id);
    const words = this.#terms.wordVector(title, text, this.#parameters);
    const spelling = this.#terms.spellingVector(title);
    this.#entries.set(task.id, { title, owner: task.owner, checksum, words, spelling });
    this.#terms.count([words, spelling], 1);
    this.#postings.add(task.id, words);
  }

  delete(id: number): void {
    const entry = this.#entries.get(id);
    if (!entry) return;
    this.#entries.delete(id);
    this.#terms.count([entry.words, entry.spelling], -1);
    this.#postings.remove(id, entry.words);
  }

  /** Up to ten tasks with a lower id that all readers of this one may see, the most similar first. */
  similarTo(id: number): Similar[] {
    const entry = this.#entries.get(id);
    if (!entry) return [];
    this.#words.load(entry.words);
    this.#spelling.load(entry.spelling);

    const listed = new Shortlist(LISTED);
    for (const { id: other } of this.#roughlyLike(id, entry)) {
      listed.offer(other, this.#likeness(this.#entry(other)) * this.#closeness(id, other));
    }
    const reasonFor = reasonsFor(entry.title, this.#terms, (term) => this.#words.importance(term));
    return listed.best.map(({ id: other, score }) => ({
      id: other,
      score: Math.round(score * 1000) / 1000,
      reason: reasonFor(this.#entry(other).words),
      likely: score > 0.5,
    }));
  }

  #roughlyLike(id: number, { words, owner }: Entry): Scored[] {
    const shortlist = new Shortlist(COMPARED);
    const importance = (packed: number): number => this.#words.importance(termOf(packed));
    this.#postings.search(id, words, importance, (other, likeness) => {
      if (likeness < shortlist.bar) return;
      const score = likeness * this.#closeness(id, other);
      if (score < shortlist.bar) return;
      const otherOwner = this.#entry(other).owner;
      if (otherOwner === null || otherOwner === owner) shortlist.offer(other, score);
    });
    return shortlist.best;
  }

  #likeness(other: Entry): number {
    const share = this.#parameters.spellingShare;
    return (1 - share) * this.#words.cosine(other.words) + share * this.#spelling.cosine(other.spelling);
  }

  /** A duplicate tends to follow its original soon: 1 for the same moment, about 0.4 for a year apart. */
  #closeness(id: number, other: number): number {
    const spans = Math.abs(this.#opened.get(id) - this.#opened.get(other)) / (this.#parameters.spanDays * DAY);
    return 1 / Math.sqrt(Math.sqrt(1 + spans));
  }

  #entry(id: number): Entry {
    return this.#entries.get(id) as Entry;
  }
}
