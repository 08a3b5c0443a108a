// How well each passage answers a question, by its words and by its meaning.
import type { Interpreter } from "@muster/schema/question";
import { sortBy, sumBy } from "es-toolkit";
import { mentions } from "../language/pattern.ts";
import type { ResearchSource } from "./inquiry.ts";
import { countWords } from "./markdown.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { type Concept, type ParsedQuestion, stemsOf } from "./question.ts";

/** The encoder reads so many passages, those with most of the question's words first. */
const READ_FOR_MEANING = 400;
/** How many passages to either side say what one is about. */
const REACH = 8;

/** Fitted to model-written questions on text that the encoder was not trained on. */
const WEIGHTS = {
  ownWords: 0, quotedWords: 0, topicWords: 1, wordsBefore: 2, wordsAround: 2.5, meaning: 10, meaningBefore: 0.4, meaningAfter: 0, length: 0.5, asks: -0.7, readsLikeAnswer: 0, isTask: -1, isHeading: 0, quoteMeaning:0, talkMeaning:0, likeBest:0, inBestTalk:0, afterBest:0, isReply:0, newWords:0, replyStrict:0, isBestStrict:0, quoteCue:0, isMail:0, cueLike:0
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

/** It asks the question too, in an answer's words. */
const LEAVES_OPEN =
  /\b(?:what|find|finding|identify|determine|investigat\w+|unknown|no known)(?: out| the| its| a| root){0,3} caus|\bcause (?:is |remains )?(?:still )?(?:unknown|unclear|not)|\bhow (?:to|many|much)\b/i;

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
function around({ talk, place, source, topics }: ScoredPassage, before: number, after: number): ScoredPassage[] {
  const near = talk.slice(Math.max(0, place - before), place + after + 1);
  return near.filter((other) => !source.isMixed || other.topics.at(-1) === topics.at(-1) || other.text === topics.at(-1));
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
  const share = (...texts: Set<string>[]): number => 1 - weightOf(lacking(texts)) / weightOf(concepts) || 0;
  const stemsIn = (some: ScoredPassage[]): Set<string>[] => some.map(({ stems }) => stems);

  for (const passage of passages) {
    const { source, topics, quote, stems, talk } = passage;
    const topic = new Set(stemsOf([...topics, source.origin.author, source.origin.task_id, ...source.aliases].join(" ")));
    const opening = source.isThread ? stemsIn(talk.slice(0, 2)) : [];
    const surroundings = [topic, ...opening, ...stemsIn(around(passage, REACH, REACH))];
    const asks = passage.text.endsWith("?") || LEAVES_OPEN.test(passage.text);
    passage.lacks = lacking(surroundings);
    passage.features = {
      ownWords: share(stems),
      quotedWords: share(new Set(stemsOf(quote))),
      topicWords: share(stems, topic),
      wordsBefore: share(topic, ...opening, ...stemsIn(around(passage, 2, 0))),
      wordsAround: share(...surroundings),
      ...{ meaning: 0, meaningBefore: 0, meaningAfter: 0, quoteMeaning:0, talkMeaning:0, likeBest:0, inBestTalk:0, afterBest:0, isReply: Number(source.isThread && talk[0]?.source!==source), replyStrict: Number(kind.isStrict===true&&source.isThread && talk[0]?.source!==source), isBestStrict:0, newWords: Math.min(1,stems.size/15), quoteCue: Number(kind.answers !== undefined && mentions(quote, kind.answers)), isMail: Number(source.subject!==''&&!source.isMixed), cueLike:0 },
      length: Math.min(1, Math.log(1 + countWords(quote)) / Math.log(80)),
      asks: Number(asks),
      readsLikeAnswer: Number(kind.answers !== undefined && !asks && mentions(passage.text, kind.answers)),
      isTask: Number(source.origin.kind === "task"),
      isHeading: Number(passage.isHeading),
    };
  }

  const read = sortBy(passages, [({ features }) => -scoreOf(features)]).slice(0, READ_FOR_MEANING);
  const likeness = await interpreter.likeness(
    text,
    read.map(({ topics, text }) => [topics.at(-1)?.slice(0, 80), text].filter(Boolean).join(": ")),
  );
  for (const [at, { features }] of read.entries()) features.meaning = likeness[at] as number;
  for (const passage of read) {
    const best = (near: ScoredPassage[]): number =>
      Math.max(0, ...near.map((other) => (other === passage ? 0 : other.features.meaning)));
    const { features, source, talk } = passage;
    features.meaningBefore = best([...around(passage, 3, 0), ...talk.slice(0, Number(source.isThread))]);
    features.meaningAfter = best(around(passage, 0, 3));
  }
  const top = sortBy(read, [({ features }) => -scoreOf(features)])[0];
  const lb = top ? await interpreter.likeness([top.topics.at(-1)?.slice(0, 80), top.text].filter(Boolean).join(": "), read.map(({ topics, text }) => [topics.at(-1)?.slice(0, 80), text].filter(Boolean).join(": "))) : [];
  read.forEach((p, at) => { const f=p.features; f.likeBest=Math.min(0.7,lb[at]); f.inBestTalk=Number(around(top,8,12).includes(p)); f.afterBest=Number(around(top,0,6).includes(p)&&p!==top);
    f.isBestStrict=Number(kind.isStrict===true&&p.source===top.source&&!p.source.isMixed); f.cueLike=f.readsLikeAnswer*f.meaning;
    f.quoteMeaning=Math.max(...around(p,6,6).filter(o=>o.source===p.source&&p.quote.includes(o.written)).map(o=>o.features.meaning),0);
    f.talkMeaning=Math.max(...around(p,12,8).map(o=>o.features.meaning)); });
  for (const passage of passages) passage.score = sumBy(Object.entries({ownWords: -2.6, quotedWords: 0.2, topicWords: 1.2, wordsBefore: 1.6, wordsAround: 1.0, meaning: 4.3, meaningBefore: -0.8, meaningAfter: -1.2, quoteMeaning: 1.7, talkMeaning: 5.9, likeBest: 3.0, inBestTalk: -0.1, afterBest: 0.8, isReply: 0.4, replyStrict: 1.1, isBestStrict: -1.2, newWords: 2.7, quoteCue: -0.3, isMail: -0.6, cueLike: 1.5, length: 0.0, asks: -0.7, readsLikeAnswer: 1.4, isTask: 0.0, isHeading: 1.6}),([n,w])=>w*passage.features[n]);
  return sortBy(read, [({ score }) => -score]);
}
