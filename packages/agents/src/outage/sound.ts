import { affirms } from "../language/affirms.ts";
import { linearModel, margin } from "../language/linear.ts";
import { mentions, phrases } from "../language/pattern.ts";
import { type Cue, patternOf, read } from "./cues.ts";
import { outageFeatures } from "./features.ts";
import weights from "./outage.weights.json" with { type: "json" };

/** Written by `bench/judgement/outages-train.ts`. */
const MODEL = linearModel(weights);

const LONGEST_SENTENCE = 200;
/** Slang that the model has no word for is terse: "prod just keeled over". */
const CALM_WORDS = { least: 3, most: 10 };
/** How far past the cut-off a sentence must score to wake someone. */
const SURE_MARGIN = 5;

const SUBJECT = patternOf("PROD", "SYSTEM", "FLOW", "PEOPLE", "EVERYONE", "NOBODY", "WHOLLY", "ALL", "DEAD");
/** With one of these it may be over, still to come, or small. */
const DOUBTS: Cue[] = ["WELL", "PAST", "LATER", "FEW", "REHEARSAL", "CHANGE"];

const REACH: Cue[] = ["PROD", "ALL", "EVERYONE", "WHOLLY", "NOBODY", "NO"];

/** A failure that is denied from afar ("none of the payments failed"), or told in the past tense. */
const NOT_NOW = phrases(
  "(?:no|not|none|zero|\\w+n't)(?: (?!but|just|only|and)\\w+){0,4} (?:errors?|fail(?:s|ed|ing|ures?)|problems?|issues?|anomalies|wrong)",
  "(?:was|were)(?: not| \\w+ly)? (?:down|offline|dead|broken|un\\w+ble|\\w*accessible|failing)(?!.*\\bstill\\b)",
);

/** Where a sentence says what is wrong, the most telling first. Its last word stands in for one that is unknown. */
const ANCHORS = [
  patternOf("DEAD", "FAILS"),
  phrases("will not|\\w+n't|cannot|unable|stopped|not?|nobody|nothing|none|zero"),
  /\b\w+\W{0,9}$/g,
];

/** The net under the rules, for an outage in words that none of them foresaw. */
export function soundsLikeOutage(sentence: string, isKnownFault: boolean): "surely" | "likely" | undefined {
  if (sentence.length > LONGEST_SENTENCE || !mentions(sentence, SUBJECT)) return undefined;
  const reading = read(sentence);
  const { words, cues, isTroubled } = reading;
  const isDoubtful = sentence.includes("?") || cues.some((cue) => DOUBTS.includes(cue));
  const isTerse = words.length >= CALM_WORDS.least && words.length <= CALM_WORDS.most;
  if (!isTroubled && (isDoubtful || !isTerse)) return undefined;
  // The rules have already made a task of it, and nothing says that it is widespread.
  if (isKnownFault && !cues.some((cue) => REACH.includes(cue))) return undefined;
  const score = margin(MODEL, outageFeatures(reading));
  if (score <= 0 || !isAffirmed(sentence)) return undefined;
  return isTroubled && !isDoubtful && score > SURE_MARGIN ? "surely" : "likely";
}

function isAffirmed(sentence: string): boolean {
  const anchor = ANCHORS.find((pattern) => mentions(sentence, pattern));
  return anchor !== undefined && affirms(sentence, anchor) && !mentions(sentence, NOT_NOW);
}
