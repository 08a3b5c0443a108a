// How well each passage answers a question, by its words and by its meaning.
import type { Interpreter } from "@muster/schema/question";
import { sortBy, sumBy } from "es-toolkit";
import type { ResearchSource } from "./inquiry.ts";
import { gistAt, type Passage, passagesOf } from "./passages.ts";
import { type Concept, type ParsedQuestion, stemsOf } from "./question.ts";

/** The encoder reads so many passages, those with most of the question's words first. */
const READ_FOR_MEANING = 400;
/** How many passages to either side say what one is about. */
const REACH = 8;

/** Fitted to model-written questions on text that the encoder was not trained on. */
const WEIGHTS = {
  /** How near it is to the question in meaning. */
  meaning: 10,
  /** The same, of the nearest passage that is quoted with it. */
  quotedMeaning: 8.5,
  /** The share of the question's words, by their rarity, that it and its surroundings have. */
  words: 3,
  /** A cause, a remedy or a figure is asked for, and it is a reply. */
  isReply: 1.3,
};
export type Features = typeof WEIGHTS;

export interface ScoredPassage extends Passage {
  stems: Set<string>;
  /** The passages of its conversation, in order, and its place among them. */
  talk: ScoredPassage[];
  place: number;
  /** The question's words that neither it nor its surroundings have. */
  lacks: Concept[];
  features: Features;
  score: number;
}

function scoreOf(features: Features): number {
  return sumBy(Object.entries(WEIGHTS), ([name, weight]) => weight * features[name as keyof Features]);
}

function inConversations(sources: ResearchSource[]): ScoredPassage[] {
  const inOrder = sortBy(sources, [({ origin }) => origin.at ?? ""]);
  return [...Map.groupBy(inOrder, (source) => source.conversation ?? source).values()].flatMap((own) => {
    const talk: ScoredPassage[] = [];
    for (const passage of own.flatMap(passagesOf))
      talk.push({ ...passage, stems: new Set(stemsOf(passage.text)), talk, place: talk.length } as ScoredPassage);
    return talk;
  });
}

/** What comes before and after it on the same matter. A document's other sections are no part of that. */
function around({ talk, place, source, topics }: ScoredPassage, reach: number): ScoredPassage[] {
  const near = talk.slice(Math.max(0, place - reach), place + reach + 1);
  return near.filter(
    (other) => !source.isMixed || other.topics.at(-1) === topics.at(-1) || other.text === topics.at(-1),
  );
}

/** Every passage of the sources, the most useful for this question first. */
export async function scorePassages(
  { text, kind, concepts }: ParsedQuestion,
  sources: ResearchSource[],
  interpreter: Interpreter,
): Promise<ScoredPassage[]> {
  const passages = inConversations(sources);
  const rarityOf = ({ stem }: Concept): number =>
    Math.log(1 + (passages.length + 10) / (2 + passages.filter(({ stems }) => stems.has(stem)).length));
  const rarities = new Map(concepts.map((concept) => [concept, rarityOf(concept)]));
  const weightOf = (some: Concept[]): number => sumBy(some, (concept) => rarities.get(concept) ?? 0);
  const lacking = (texts: Set<string>[]): Concept[] => concepts.filter(({ stem }) => !texts.some((it) => it.has(stem)));
  const shareOf = (lacks: Concept[]): number => 1 - weightOf(lacks) / weightOf(concepts) || 0;

  for (const passage of passages) {
    const { source, topics, talk } = passage;
    const names = [...topics, source.origin.author, source.origin.task_id, ...source.aliases];
    const opening = source.isThread ? talk.slice(0, 2) : [];
    const near = [...opening, ...around(passage, REACH)].map(({ stems }) => stems);
    passage.lacks = lacking([new Set(stemsOf(names.join(" "))), ...near]);
    const isReply = Number(kind.isStrict === true && source.isThread && talk[0]?.source !== source);
    passage.features = { meaning: 0, quotedMeaning: 0, words: shareOf(passage.lacks), isReply };
  }

  const promise = ({ features, stems }: ScoredPassage): number => features.words + shareOf(lacking([stems]));
  const read = sortBy(passages, [(passage) => -promise(passage)]).slice(0, READ_FOR_MEANING);
  const likeness = await interpreter.likeness(
    text,
    read.map(({ talk, place }) => gistAt(talk, place)),
  );
  for (const [at, { features }] of read.entries()) features.meaning = likeness[at] as number;
  for (const passage of passages) {
    const { source, quote, features } = passage;
    const quoted = around(passage, REACH).filter((other) => other.source === source && quote.includes(other.written));
    features.quotedMeaning = Math.max(0, ...quoted.map((other) => other.features.meaning));
    passage.score = scoreOf(features);
  }
  return sortBy(read, [({ score }) => -score]);
}
