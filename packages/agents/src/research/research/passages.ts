import { groupBy, takeWhile } from "es-toolkit";
import { sentencesOf } from "../../extract/sentences.ts";
import type { ResearchSource } from "../inquiry.ts";
import { stemsOf } from "../stems.ts";

/** A sentence, and the words around it that say what it is about. */
export interface Passage {
  source: ResearchSource;
  sentence: string;
  /** The sentence, and those that carry it on. It is in the source, letter for letter. */
  quote: string;
  start: number;
  isTitle: boolean;
  own: Set<string>;
  /** Its source's title, author and names. */
  label: Set<string>;
  around: Set<string>[];
}

/** How many sentences to either side bear on one. */
const REACH = 12;
const QUOTE_LENGTH = 340;

export function passagesOf(source: ResearchSource): Passage[] {
  const { text, origin, isMixed } = source;
  let position = 0;
  let heading = new Set<string>();
  const sentences = sentencesOf(text).map(({ quote, block, isItem }) => {
    const start = text.indexOf(quote, position);
    position = start + quote.length;
    const own = new Set(stemsOf(quote));
    if (quote.startsWith("#")) heading = own;
    return { quote, block, isItem, start, end: position, own, heading };
  });
  const names = [origin.title, origin.author, origin.task_id, ...source.aliases];
  const label = new Set(stemsOf(names.join(" ")));
  const blocks = groupBy(sentences, ({ block }) => block);
  return (isMixed ? Object.values(blocks) : [sentences]).flatMap((run) =>
    run.map(({ quote, block, start, end, own, heading }, at) => {
      const following = run.slice(at + 1, at + REACH);
      const carried = quote.endsWith(":")
        ? takeWhile(following, ({ isItem }) => isItem)
        : following.slice(0, 2).filter((next) => next.block === block);
      const last = carried.findLast((next) => next.end - start <= QUOTE_LENGTH);
      const near = run.slice(Math.max(0, at - REACH), at + REACH + 1).map((other) => other.own);
      return {
        source,
        sentence: quote,
        quote: text.slice(start, last?.end ?? end),
        start,
        isTitle: block === 0 && origin.title.includes(quote),
        own,
        label,
        around: [label, heading, ...near],
      };
    }),
  );
}
