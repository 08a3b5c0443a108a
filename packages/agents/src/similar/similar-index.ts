import { crc32 } from "node:zlib";
import { DAY, type Instant, type Similar } from "@muster/schema";
import { round } from "es-toolkit";
import { identifiersConflict, identifiersIn } from "../fuse/identifiers.ts";
import { words as wordsIn } from "../language/words.ts";
import { Postings } from "./postings.ts";
import { Idf, Probe, Reasons } from "./probe.ts";
import { Column, defaultParameters, type Parameters, type Vector, Vectors } from "./vectors.ts";

interface Scored {
  id: number;
  score: number;
}

/** The best few of many, best first. Of two equals, the older task wins. */
class Shortlist {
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

const MOST_SHOWN = 3;
const FAIR = 0.3;

/**
 * Titles that each have a word of their own are far more often siblings than duplicates, however high their score: one
 * for each module, host or release.
 */
function isRestatement(title: string, other: string): boolean {
  const [ours, theirs] = [new Set(wordsIn(title)), new Set(wordsIn(other))];
  const isWithin = ours.isSubsetOf(theirs) || theirs.isSubsetOf(ours);
  return isWithin && !identifiersConflict(identifiersIn(title, ""), identifiersIn(other, ""));
}

interface IndexedTask {
  id: number;
  title: string;
  text: string;
  opened_at: Instant;
  /** The member to whom it is private. */
  owner: string | null;
}

interface Entry extends Pick<IndexedTask, "title" | "owner"> {
  checksum: number;
  words: Vector;
  spelling: Vector;
}

/** The index reads no further into a task's text than this. */
const CHARACTERS_INDEXED = 2000;
const LONGEST_TITLE = 300;
const COMPARED = 32;
const LISTED = 10;

/** Finds each task's most similar earlier tasks, at a cost that does not grow with the store. */
export class SimilarIndex {
  readonly #parameters: Parameters;
  /** By id. Ids are dense, and an array finds them faster than a map. */
  readonly #entries: (Entry | undefined)[] = [];
  readonly #openedDay = new Column();
  readonly #vectors = new Vectors();
  readonly #idf = new Idf();
  readonly #postings = new Postings();
  readonly #words = new Probe(this.#idf);
  readonly #spelling = new Probe(this.#idf);
  readonly #reasons = new Reasons(this.#vectors.vocabulary);

  constructor(parameters: Parameters = defaultParameters) {
    this.#parameters = parameters;
  }

  /** Adds the task, or replaces what was known of it. */
  set(task: IndexedTask): void {
    const { id, opened_at, owner } = task;
    const title = task.title.slice(0, LONGEST_TITLE);
    const text = task.text.slice(0, CHARACTERS_INDEXED);
    const checksum = crc32(text);
    const known = this.#entries[id];
    if (known?.checksum !== checksum || known.title !== title) {
      this.delete(id);
      const words = this.#vectors.wordVector(title, text, this.#parameters);
      const spelling = this.#vectors.spellingVector(title);
      this.#entries[id] = { title, checksum, words, spelling, owner };
      this.#idf.count([words, spelling], 1);
      this.#postings.add(id, words);
    }
    this.#entry(id).owner = owner;
    this.#openedDay.set(id, Date.parse(opened_at) / DAY);
  }

  delete(id: number): void {
    const entry = this.#entries[id];
    if (!entry) return;
    this.#entries[id] = undefined;
    this.#idf.count([entry.words, entry.spelling], -1);
    this.#postings.remove(id, entry.words);
  }

  /** Up to ten tasks with a lower id that all readers of this one may see, the most similar first. */
  similarTo(id: number): Similar[] {
    const entry = this.#entries[id];
    if (!entry) return [];
    this.#words.load(entry.words);
    this.#spelling.load(entry.spelling);

    const listed = new Shortlist(LISTED);
    for (const { id: other } of this.#roughlyLike(id, entry)) {
      listed.offer(other, this.#likeness(this.#entry(other)) * this.#closeness(id, other));
    }
    this.#reasons.load(entry.title, this.#words);
    return listed.best.map(({ id: other, score }, place) => ({
      id: other,
      score: round(score, 3),
      reason: this.#reasons.for(this.#entry(other).words),
      likely: place < MOST_SHOWN && score >= FAIR && isRestatement(entry.title, this.#entry(other).title),
    }));
  }

  #roughlyLike(id: number, { words, owner }: Entry): Scored[] {
    const shortlist = new Shortlist(COMPARED);
    this.#postings.search(id, words, this.#words, (other, likeness) => {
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
    return 1 / Math.sqrt(Math.sqrt(1 + this.#daysApart(id, other) / this.#parameters.spanDays));
  }

  #daysApart(id: number, other: number): number {
    return Math.abs(this.#openedDay.get(id) - this.#openedDay.get(other));
  }

  #entry(id: number): Entry {
    return this.#entries[id] as Entry;
  }
}
