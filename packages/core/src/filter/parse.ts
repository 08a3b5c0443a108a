// The filter language's syntax. `resolve.ts` knows what its terms mean.
import { MusterError } from "@muster/schema";

const DEEPEST = 20;
const MOST_TERMS = 100;

export type Operator = ":" | "<" | "<=" | ">" | ">=";

/** With no field, it is a word to search for. `place` counts characters from 1. */
export interface Term {
  field?: string;
  operator: Operator;
  value: string;
  place: number;
}

export type Filter = Term | { all: Filter[] } | { any: Filter[] } | { not: Filter };

export function refusal(place: number, cause: string): MusterError {
  return new MusterError("invalid", `where: at character ${place}, ${cause}`, { place });
}

const TERM =
  /(?:(?<field>[a-z_]+)(?<operator>[<>]=?|[:=]))?(?:["“](?<quoted>(?:[^"”\\]|\\.)*)["”]|(?<bare>[^\s()"“]*))/isy;
const KEYWORD = /(?:or|and|not)(?=[\s(]|$)|[()-]/iy;
const SPACE = /\s*/y;

class Parser {
  readonly #text: string;
  #at = 0;
  #terms = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Filter {
    const filter = this.#text.trim() ? this.#alternatives(0) : { all: [] };
    if (this.#next() === ")") throw refusal(this.#at + 1, 'a ")" closes nothing.');
    return filter;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.#text);
  }

  /** The keyword or mark that comes next, if it is no term. */
  #next(): string | undefined {
    this.#at += this.#match(SPACE)?.[0].length ?? 0;
    return this.#at === this.#text.length ? "end" : this.#match(KEYWORD)?.[0].toLowerCase();
  }

  #take(keyword: string): boolean {
    if (this.#next() !== keyword) return false;
    this.#at += keyword.length;
    return true;
  }

  #alternatives(depth: number): Filter {
    const any = [this.#conditions(depth)];
    while (this.#take("or")) any.push(this.#conditions(depth));
    return { any };
  }

  #conditions(depth: number): Filter {
    const all = [this.#condition(depth)];
    while (this.#take("and") || !["or", ")", "end"].includes(this.#next() ?? "")) all.push(this.#condition(depth));
    return { all };
  }

  #condition(depth: number): Filter {
    const next = this.#next();
    const place = this.#at + 1;
    if (depth > DEEPEST) throw refusal(place, `it is nested more than ${DEEPEST} deep.`);
    if (this.#take("-") || this.#take("not")) return { not: this.#condition(depth + 1) };
    if (this.#take("(")) {
      const inner = this.#alternatives(depth + 1);
      if (!this.#take(")")) throw refusal(place, 'a "(" is never closed.');
      return inner;
    }
    if (next) throw refusal(place, `a term is missing${next === "end" ? "" : ` before "${next.toUpperCase()}"`}.`);
    return this.#term(place);
  }

  #term(place: number): Term {
    if (++this.#terms > MOST_TERMS) throw refusal(place, `it has more than ${MOST_TERMS} terms.`);
    const { 0: written, groups: { field, operator = ":", quoted, bare } = {} } = this.#match(TERM) as RegExpExecArray;
    this.#at += written.length;
    if (bare === "" && /["“]/.test(this.#text.charAt(this.#at)))
      throw refusal(this.#at + 1, "a quotation mark is never closed.");
    const value = (quoted?.replace(/\\(.)/gs, "$1") ?? bare ?? "").trim();
    if (!value) throw refusal(place, `${written} needs a value, with no space before it.`);
    return { field: field?.toLowerCase(), operator: operator.replace(/^=/, ":") as Operator, value, place };
  }
}

export function parseFilter(text: string): Filter {
  return new Parser(text).whole();
}
