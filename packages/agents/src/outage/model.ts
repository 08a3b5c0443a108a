import { type Features, grams, linearModel, margin, orderedPairs } from "../language/linear.ts";
import { affirms, mentions, phrases } from "../language/pattern.ts";
import { tokenize } from "../language/words.ts";
import weights from "./outage.weights.json" with { type: "json" };

/** A few hundred examples cannot teach every word, so what is learned of one carries over to its class. */
const CLASSES = {
  PROD: "prod production live",
  SYSTEM: `site website homepage storefront shop store platform app application api service system backend server portal
    product database db postgres mysql redis kafka cluster gateway ingress balancer cdn dns network region primary
    endpoint pod host web frontend infrastructure dashboard`,
  FLOW: `checkout payment order login logins signin signup auth sso authentication transaction booking reservation purchase
    request traffic connection query queries write call`,
  PEOPLE: "customer user client tenant visitor shopper subscriber member merchant player guest staff people account",
  ALL: "all every each any 100%",
  EVERYONE: "everyone everybody anyone anybody everything anything everywhere anywhere worldwide globally nationwide",
  WHOLLY: "whole entire entirely complete completely total totally fully global wide widespread major massive",
  NOBODY: "nobody noone nothing none",
  NO: "no zero 0 0%",
  NOT: "not isn't aren't ain't doesn't don't won't hasn't haven't isnt arent doesnt wont stopped",
  CANNOT: "can't cant cannot unable impossible",
  DEAD: `down dead died dark offline unreachable unavailable inaccessible unresponsive unusable crashed collapsed
    frozen halted halt standstill flatlined vanished disappeared wiped killed nuked toast hosed borked busted kaput
    fubar bricked cooked fried wedged tanked melted meltdown imploded exploded blew belly blackout disruption`,
  GONE: "gone out off lost loss empty flat",
  FAILS: `fail failing failed failure broken broke error erroring 5xx timeout timing hang hanging crash crashing
    crashlooping blank white spinner spinning stuck refused refusing rejected rejecting declined dropping dropped
    locked expired unhealthy wrong`,
  WORKS: `work working load loading respond responding answering serving resolving connect reach access open log sign get
    getting pay buy use through processed processing placed coming reachable available functioning`,
  WELL: `back recovered restored resolved fixed fine good great stable healthy passing succeeded successfully
 normal normally again well love happy thank faster done ready finished deployed shipped merged`,
  PAST: "was were had yesterday month week year previous remember",
  LATER: "will if when should would could tomorrow planned scheduled maintenance saturday sunday drill",
  NOW: "now currently since minute min hour still just rn",
  FEW: "some few one occasional sometimes my handful",
  REHEARSAL: "staging sandbox dev qa ci test local preview demo build",
  CHANGE:
    "add allow make show handle prevent document support remove enable disable write move migrate upgrade improve",
};

type Cue = keyof typeof CLASSES;

const membersOf = (cue: Cue): string[] => CLASSES[cue].split(/\s+/);
const CUE_OF = new Map(
  (Object.keys(CLASSES) as Cue[]).flatMap((cue) =>
    membersOf(cue).flatMap((word) => [word, `${word}s`, `${word}'s`].map((form) => [form, cue] as const)),
  ),
);

const FAILURE_CUES: Cue[] = ["DEAD", "FAILS", "GONE", "NOBODY", "NO", "NOT", "CANNOT"];

/** Phrases whose words mislead one by one: "every time" says nothing of reach. */
const PHRASES: [RegExp, string][] = [
  [/\bno[ -]one\b|\bnot (?:one|a single)\b/g, "none"],
  [/\bwill not\b/g, "won't"],
  [/\b(?:every|each) time\b|\ball the time\b/g, "always"],
  [/\bbad gateway\b|\binternal server error\b/g, "500"],
];

interface CueReading {
  /** In lower case. A number matters only as none, all, or a server's error code. */
  words: string[];
  /** Each word's class, or else the word. */
  classes: string[];
  cues: Cue[];
  /** Without a word for trouble, "prod" and "all customers" may only name a topic. */
  hasFailureWord: boolean;
}

export function read(sentence: string): CueReading {
  const text = PHRASES.reduce((text, [phrase, word]) => text.replace(phrase, word), sentence.toLowerCase());
  const words = tokenize(text)
    .filter((token) => /^\w/.test(token))
    .map(withoutNumber);
  const classes = words.map((word) => CUE_OF.get(word) ?? word);
  const cues = classes.filter((name, index): name is Cue => name !== words[index]);
  return { words, classes, cues, hasFailureWord: cues.some((cue) => FAILURE_CUES.includes(cue)) };
}

function withoutNumber(word: string): string {
  if (word > ":" || CUE_OF.has(word)) return word;
  return /^5[02]\d(?:s|ing)?$/.test(word) ? "5xx" : "9";
}

/** Matches any word of these classes. */
function patternOf(...cues: Cue[]): RegExp {
  return phrases(`(?:${cues.flatMap(membersOf).join("|")})s?`);
}

/** How many later cues each cue is paired with. */
const PAIRED = 4;
/** Pairs are rarer than words, so their classes are wider. */
const WIDER: Partial<Record<Cue, Cue>> = {
  PROD: "SYSTEM",
  FLOW: "SYSTEM",
  EVERYONE: "ALL",
  WHOLLY: "ALL",
  NO: "NOBODY",
  CANNOT: "NOT",
};

export function outageFeatures({ words, classes, cues, hasFailureWord }: CueReading): Features {
  const wider = cues.map((cue) => WIDER[cue] ?? cue);
  const pairs = orderedPairs(wider, PAIRED);
  const mood = hasFailureWord ? "troubled" : "calm";
  const names = [...words, ...grams(classes, 2), mood, ...cues.map((cue) => `${mood} ${cue}`), ...pairs];
  return [{ names: [...new Set(names)], value: 0.25 }];
}

/** Written by `bench/judgement/outages-train.ts`. */
const MODEL = linearModel(weights);

const LONGEST_SENTENCE = 200;
/** Slang that the model has no word for is terse: "prod just keeled over". */
const CALM_WORDS = { least: 3, most: 10 };
/** How far past the cut-off a sentence must score to be critical. */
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

/** Where a sentence says what is wrong, the most specific first. Its last word stands in for one that is unknown. */
const ANCHORS = [
  patternOf("DEAD", "FAILS"),
  phrases("will not|\\w+n't|cannot|unable|stopped|not?|nobody|nothing|none|zero"),
  /\b\w+\W{0,9}$/g,
];

/** The fallback for an outage in words that no rule matches. */
export function predictOutage(sentence: string, isKnownFault: boolean): "surely" | "likely" | undefined {
  if (sentence.length > LONGEST_SENTENCE || !mentions(sentence, SUBJECT)) return undefined;
  const reading = read(sentence);
  const { words, cues, hasFailureWord } = reading;
  const isDoubtful = sentence.includes("?") || cues.some((cue) => DOUBTS.includes(cue));
  const isTerse = words.length >= CALM_WORDS.least && words.length <= CALM_WORDS.most;
  if (!hasFailureWord && (isDoubtful || !isTerse)) return undefined;
  // The rules have already made a task of it, and nothing says that it is widespread.
  if (isKnownFault && !cues.some((cue) => REACH.includes(cue))) return undefined;
  const score = margin(MODEL, outageFeatures(reading));
  if (score <= 0 || !isAffirmed(sentence)) return undefined;
  return hasFailureWord && !isDoubtful && score > SURE_MARGIN ? "surely" : "likely";
}

function isAffirmed(sentence: string): boolean {
  const anchor = ANCHORS.find((pattern) => mentions(sentence, pattern));
  return anchor !== undefined && affirms(sentence, anchor) && !mentions(sentence, NOT_NOW);
}
