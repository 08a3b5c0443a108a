import { phrases } from "../language/pattern.ts";
import { tokenize } from "../language/words.ts";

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

export type Cue = keyof typeof CLASSES;

const membersOf = (cue: Cue): string[] => CLASSES[cue].split(/\s+/);
const CUE_OF = new Map(
  (Object.keys(CLASSES) as Cue[]).flatMap((cue) =>
    membersOf(cue).flatMap((word) => [word, `${word}s`, `${word}'s`].map((form) => [form, cue] as const)),
  ),
);

const TROUBLE: Cue[] = ["DEAD", "FAILS", "GONE", "NOBODY", "NO", "NOT", "CANNOT"];

/** Phrases whose words mislead one by one: "every time" says nothing of reach. */
const PHRASES: [RegExp, string][] = [
  [/\bno[ -]one\b|\bnot (?:one|a single)\b/g, "none"],
  [/\bwill not\b/g, "won't"],
  [/\b(?:every|each) time\b|\ball the time\b/g, "always"],
  [/\bbad gateway\b|\binternal server error\b/g, "500"],
];

export interface Reading {
  /** In lower case. A number matters only as none, all, or a server's error code. */
  words: string[];
  /** Each word's class, or else the word. */
  classes: string[];
  cues: Cue[];
  /** Without a word for trouble, "prod" and "all customers" may only name a topic. */
  isTroubled: boolean;
}

export function read(sentence: string): Reading {
  const text = PHRASES.reduce((so, [phrase, word]) => so.replace(phrase, word), sentence.toLowerCase());
  const words = tokenize(text)
    .filter((token) => /^\w/.test(token))
    .map(withoutNumber);
  const classes = words.map((word) => CUE_OF.get(word) ?? word);
  const cues = classes.filter((name, index): name is Cue => name !== words[index]);
  return { words, classes, cues, isTroubled: cues.some((cue) => TROUBLE.includes(cue)) };
}

function withoutNumber(word: string): string {
  if (word > ":" || CUE_OF.has(word)) return word;
  return /^5[02]\d(?:s|ing)?$/.test(word) ? "5xx" : "9";
}

/** Matches any word of these classes. */
export function patternOf(...cues: Cue[]): RegExp {
  return phrases(`(?:${cues.flatMap(membersOf).join("|")})s?`);
}
