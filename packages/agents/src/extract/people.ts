import type { Signal } from "@muster/schema";
import { baseForm, firstWord, isVerb } from "../language/verbs.ts";

export const HANDLE = "(?<![\\w.])@[\\p{L}\\d][\\p{L}\\d_.-]{0,60}(?<![.-])";
export const NAME = "\\p{Lu}[\\p{Ll}'-]{1,20}(?: \\p{Lu}[\\p{Ll}'-]{1,20})?";
export const NAME_ALONE = new RegExp(`^(${NAME}|@[\\w.-]+):?$`, "u");

/** Words that stand where a name might, capitalised. */
const NOT_A_NAME =
  /^(?:i|we|you|he|she|they|it|this|that|these|those|there|the|a|an|my|our|who|what|which|how|when|where|why|if|and|but|or|so|also|then|now|next|first|second|third|last|yes|yeah|yep|no|nope|not|ok|okay|oh|ah|um|uh|mm|hmm|well|right|alright|sure|great|good|cool|nice|fine|perfect|awesome|sorry|thanks|thank|please|hi|hey|hello|dear|morning|again|anyway|however|otherwise|meanwhile|plus|btw|fyi|just|maybe|perhaps|still|done|agreed|need|needs|going|happy|want|plan|try|time|nothing|note|reminder|urgent|update|updates|blockers|notes|agenda|question|action|todo|decision|today|tomorrow|\w+day|\w{4,}(?<!er)ly|(?:some|any|every)thing|during|(?:accord|regard|pend|wait|hop|fail|happen|assum)ing|(?:fail|need|want|expect|suppos|forc|refus|seem|us)ed|someone|somebody|anyone|anybody|nobody|everyone|everybody|all|both|team|folks|guys|people|here|channel|unassigned|quick|dude|man|mate|bro|lol|ugh|wait|yay|oops|thx|cheers|pretty|later|else|one|yup|nah|tbd)\b/i;

const SHARED_MAILBOX =
  /^(?:support|help|info|team|all|everyone|users|dev|devs|eng|engineering|ops|oncall|on-call|security|sales|billing|admin|contact|alerts?|staff|platform|[\w.]+-(?:team|dev|list|all|users))@|@(?:lists?\.|googlegroups)/i;

const MENTION = new RegExp(`(?<!\\b(?:[Tt]hanks|[Tt]hx|cc|CC|with|from|to|by|for|of|per):? )${HANDLE}(?!'s)`, "gu");
const FURTHER_MENTIONS = /(@[\w.-]+)(?:(?:,| and| or)? @[\w.-]+)+/g;
const GREETING = new RegExp(`^(?:(?:[Hh]i|[Hh]ey|[Hh]ello|Dear|Morning),? (${NAME})|(${NAME}) ?[,:]$)`, "u");
const LEADING_NAME = new RegExp(
  `(?:^|[,.] |\\b(?:[Hh]ey|[Hh]i|[Aa]nd|[Ss]o|[Oo]kay|OK|[Aa]lso) )(${NAME}) ?(?:[,:—–-]|$)`,
  "gu",
);
const TRAILING_NAME = new RegExp(`, (${NAME})[?.!]?$`, "u");

/** The person that a word names, without its "@". "Someone" and "@here" name nobody. */
export function person(word: string | undefined): string | undefined {
  if (word?.startsWith("@")) return /^@(?:here|channel|everyone|all|team)$/.test(word) ? undefined : word.slice(1);
  if (!word || !(NOT_A_NAME.test(word) || isParticiple(firstWord(word)))) return word;
  return person(word.split(" ")[1]);
}

/** "Decided" and "Looking" are no names, and "Ahmed" and "Xiaoming" are. */
function isParticiple(word: string): boolean {
  return /\w{3}(?:ed|ing)$/.test(word) && baseForm(word) !== undefined;
}

/** The first person whom `text` turns to with an @-mention. */
export function mentioned(text: string): string | undefined {
  return text.includes("@") ? text.match(MENTION)?.map(person).find(Boolean) : undefined;
}

/** Who is spoken to in the words that lead up to a request: "Okay Ravi, ". */
export function calledBefore(words: string): string | undefined {
  const lastMention = words.replace(FURTHER_MENTIONS, "$1").match(MENTION)?.at(-1);
  const names = [...words.trimEnd().matchAll(LEADING_NAME)].map(([, name]) => name);
  const casual = /^(?:hey |hi )?([a-z]{3,12}),? $/.exec(words)?.[1];
  return [lastMention, ...names.reverse(), casual && !isVerb(casual) ? casual : undefined].map(person).find(Boolean);
}

/** Who is spoken to at the end of a request: "…by Friday, Ravi?" */
export function calledAfter(work: string): { name: string; words: string } | undefined {
  const [words = "", word] = TRAILING_NAME.exec(work) ?? [];
  const name = work.indexOf(",") === work.length - words.length ? person(word) : undefined;
  return name ? { name, words } : undefined;
}

export function greeted(opening: string): string | undefined {
  const [, afterHello, alone] = GREETING.exec(opening) ?? [];
  return person(afterHello ?? alone);
}

/** Whom a message asks when its request names nobody. */
export function addressee({ to = [] }: Signal, greeting: string | undefined): string | undefined {
  const [only] = to;
  if (only && to.length === 1) return SHARED_MAILBOX.test(only) ? undefined : only;
  return greeting && (to.length === 0 ? greeting : findPerson(greeting, to));
}

/** The one of `people` whose name or address begins with `name`. */
export function findPerson(name: string, people: Iterable<string>): string | undefined {
  const wanted = nameParts(name);
  const found = [...people].filter((other) => wanted.every((part, index) => nameParts(other)[index] === part));
  return found.length === 1 ? found[0] : undefined;
}

function nameParts(name: string): string[] {
  return name.toLowerCase().split(/[ ._@]/);
}
