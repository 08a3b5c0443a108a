import type { Features, LinearModel } from "../../language/linear.ts";
import { bag, featureTokens, grams, linearModel, orderedPairs } from "../../language/linear.ts";
import type { Utterance } from "../../language/sentences.ts";
import { isLasting, isVerb } from "../../language/verbs.ts";
import { asksIn } from "../asks.ts";
import { orderIn } from "../orders.ts";
import mail from "./mail.weights.json" with { type: "json" };
import speech from "./speech.weights.json" with { type: "json" };

export interface Models {
  mail: LinearModel;
  speech: LinearModel;
}

/** Written by `bench/judgement/requests-train.ts`. */
export const SHIPPED: Models = { mail: linearModel(mail), speech: linearModel(speech) };

/** What is learned of one word carries over to the others of its class. */
const CLASSES = {
  TIME: "monday tuesday wednesday thursday friday saturday sunday tomorrow today tonight morning afternoon evening week weekend noon pm asap",
  MODAL: "can could would will should may might shall",
  ME: "me us",
  THE: "the a an this that these those your my our any some",
  MEET: "meet meeting call discuss talk chat lunch dinner schedule conference speak visit drinks together",
  PLEASE: "please pls plz kindly",
  WH: "what when where who how which why",
  AUX: "do does did is are was were have has",
  PREP: "to for with on in at by of from about",
};
const CLASS_OF = new Map(
  Object.entries(CLASSES).flatMap(([name, list]) => list.split(" ").map((word) => [word, name])),
);

/** The words that carry a request. Their order counts across the words between them. */
const SKELETON = new Set(
  "TIME MODAL ME MEET VERB PLEASE WH you your i i'll we let let's ? if not need want like know questions attached".split(
    " ",
  ),
);

const SKELETON_REACH = 6;

export function mailFeatures(sentence: string): Features {
  const words = featureTokens(sentence);
  const classes = words.map(classOf);
  const skeleton = classes.filter((word) => SKELETON.has(word));
  const asks = [...asksIn(sentence), ...orderIn(sentence)];
  const wording = [
    ...words,
    ...words.filter((word) => word.length > 3).map((word) => `${word.slice(0, 4)}~`),
    ...classes,
    ...grams(words, 2),
    ...grams(classes, 2),
    ...grams(classes, 3),
    ...orderedPairs(skeleton, SKELETON_REACH),
  ];
  const shape = [
    `length=${Math.min(Math.floor(words.length / 6), 6)}`,
    ...asks.map(({ who, firm, work }) => `ask=${who}${firm ? ",firm" : ""}${isLasting(work) ? ",lasting" : ""}`),
  ];
  return [bag(wording, 1), bag(clauseOpenings(sentence), 0.5), { names: shape, value: 0.15 }];
}

function classOf(word: string): string {
  return CLASS_OF.get(word) ?? (isVerb(word) ? "VERB" : word);
}

/** A verb asks for something at the start of a clause, and seldom inside one. */
function clauseOpenings(sentence: string): string[] {
  const openings: string[] = [];
  for (const clause of sentence.split(/[,;:.!?]| - |\b(?:and|but|so|then)\b/)) {
    const words = featureTokens(clause).slice(0, 3);
    openings.push(...beginningsOf(words), ...beginningsOf(words.map(classOf)));
  }
  return openings;
}

function beginningsOf(words: string[]): string[] {
  return words.map((_, last) => `|${words.slice(0, last + 1).join(" ")}`);
}

/** Work is handed out towards the end: within these shares of the meeting. */
const CLOSING = [0.02, 0.05, 0.1, 0.2, 0.35];
const LENGTHS = [4, 6, 10, 16];

/** Calls `use` with the features of each utterance. One too short to hold an action, such as "Yeah", gives nothing. */
export function speechFeatures<T>(utterances: Utterance[], use: (features: Features) => T): (T | undefined)[] {
  const spoken = utterances
    .map(({ speaker, text }, at) => ({ at, speaker, words: featureTokens(text).filter((word) => word !== ",") }))
    .filter(({ words }) => words.length >= 2);
  const chair = spoken[3]?.speaker;
  const wordsOf = (from: number, to: number, mark: string): string[] =>
    spoken.slice(Math.max(0, from), to).flatMap(({ words }) => words.map((word) => mark + word));
  const results = new Array<T | undefined>(utterances.length);
  spoken.forEach(({ at, speaker, words }, index) => {
    const remaining = 1 - index / spoken.length;
    const neighbours = spoken.slice(Math.max(0, index - 4), index + 5);
    const shape = [
      ...CLOSING.filter((share) => remaining < share).map((share) => `closing=${share}`),
      ...LENGTHS.filter((length) => words.length >= length).map((length) => `length=${length}`),
      ...(speaker === chair ? ["speaker=chair"] : []),
    ];
    results[at] = use([
      bag([...words, ...grams(words, 2)], 1),
      bag(wordsOf(index - 2, index, "<"), 0.4),
      bag(wordsOf(index + 1, index + 3, ">"), 0.4),
      { names: shape, value: 0.4 },
      { names: ["speaker=holds floor"], value: 0.05 * neighbours.filter((other) => other.speaker === speaker).length },
    ]);
  });
  return results;
}
