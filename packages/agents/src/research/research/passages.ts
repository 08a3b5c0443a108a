import { groupBy } from "es-toolkit";
import { sentencesOf } from "../../extract/sentences.ts";
import { words } from "../../similar/words.ts";
import type { Source } from "../inquiry.ts";

/** A sentence, and the words around it that say what it is about. */
export interface Passage {
  source: Source;
  sentence: string;
  /** The sentence, and those that carry it on. It is in the source, letter for letter. */
  quote: string;
  start: number;
  isTitle: boolean;
  own: Set<string>;
  around: Set<string>[];
}

/** How many sentences to either side bear on one. */
const REACH = 6;
const QUOTE_LENGTH = 340;

export function passagesOf(source: Source): Passage[] {
  const { text, origin, isMixed } = source;
  let position = 0;
  let heading = new Set<string>();
  const sentences = sentencesOf(text).map(({ quote, block }) => {
    const start = text.indexOf(quote, position);
    position = start + quote.length;
    const own = new Set(words(quote));
    if (quote.startsWith("#")) heading = own;
    return { quote, block, start, end: position, own, heading };
  });
  const label = new Set(words([origin.title, origin.author, origin.task_id, origin.signal?.id].join(" ")));
  const blocks = groupBy(sentences, ({ block }) => block);
  return (isMixed ? Object.values(blocks) : [sentences]).flatMap((run) =>
    run.map(({ quote, block, start, end, own, heading }, at) => {
      const last = run.slice(at, at + 3).findLast((next) => next.block === block && next.end - start <= QUOTE_LENGTH);
      const near = run.slice(Math.max(0, at - REACH), at + REACH + 1).map((other) => other.own);
      return {
        source,
        sentence: quote,
        quote: text.slice(start, last?.end ?? end),
        start,
        isTitle: block === 0 && origin.title.startsWith(quote),
        own,
        around: [label, heading, ...near],
      };
    }),
  );
}
