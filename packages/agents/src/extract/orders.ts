import type { Ask } from "./asks.ts";
import { isCourtesy, isIdle } from "./courtesy.ts";
import { foreignRequest } from "./foreign.ts";
import { HANDLE, mentioned, NAME, person } from "./people.ts";
import { baseForm, firstWord, isCommand, isLasting, isVerb } from "./verbs.ts";

const ORDER = new RegExp(
  `^(?:(?:After|Once|Before) [^,]{1,60}, )?(?<also>(?:[Aa]lso|And|Then|Hey|Okay|So|Action (?:[Rr]equired|[Nn]eeded):|[Rr]eminder(?: to \\w+)?:|(?:TODO|[Tt]odo)(?: for \\w+)?:),? )?(?:(?<name>${NAME})(?:[,:]| [—–-]) )?(?<work>.*)`,
  "u",
);
const PASSIVE =
  /(?<=^|[,:;—–-] |^@\S{1,60} )(?:also |and |but |so )?(?<thing>(?:[\w#./'-]+ ){1,8}?)(?:still |also |really )?(?:(?:needs? to|ha(?:ve|s) to|must) (?:be|get)|needs?) (?<verb>[a-z-]+(?:ed|ing|t|en))\b(?<rest>.*)/i;
const NOT_A_THING = /^(?:I|we|you|they) $|\b(?:not?|nothing|longer|if|that|which)\b|n't/i;
const WANTED = new RegExp(
  `(?<name>${HANDLE})(?:[,:]| -)? (?:we |I )?(?:still |also )?need (?!to |you )(?<thing>.*)`,
  "u",
);
const ASSIGNED = new RegExp(`(?:^|[,;—–-] )(?<name>${NAME}|[a-z]+(?= will))(?: to| will(?: also)?) (?<work>.*)`, "u");
const REVIEW_WANTED =
  /\b(?:ptal(?: at)?|(?:any chance of|(?:can|could) I get|(?:I'd|would) (?:love|appreciate)) (?:a review|your (?:eyes|review)) (?:on|of))[:,]? (?:@\S+ )?(?<thing>[^@].*)/i;

/** A request with no words that lead up to its verb. There is one at most. */
export function orderIn(sentence: string): Ask[] {
  const ask =
    bareOrder(sentence) ??
    passiveOrder(sentence) ??
    want(sentence) ??
    reviewWanted(sentence) ??
    foreignRequest(sentence);
  return ask && !isCourtesy(sentence) ? [ask] : [];
}

/** "Sara to send the invite", as minutes put it. */
export function assignmentIn(sentence: string): Ask[] {
  const { name: word = "", work = "" } = ASSIGNED.exec(sentence)?.groups ?? {};
  const name = isVerb(firstWord(word)) ? undefined : person(word);
  if (!name || !isVerb(firstWord(work)) || isIdle(work)) return [];
  return [{ work, who: "named", name, firm: true, before: sentence.slice(0, sentence.indexOf(word)) }];
}

/** "Rotate the staging keys", "Ravi, rotate the staging keys". */
function bareOrder(sentence: string): Ask | undefined {
  const { also, name, work = "" } = ORDER.exec(sentence)?.groups ?? {};
  if (!(also || isLasting(work)) || !isCommand(work) || isIdle(work) || work.endsWith("?")) return undefined;
  return {
    work,
    who: "listener",
    name: person(name),
    firm: person(name) !== undefined || also?.startsWith("Action") === true,
  };
}

/** "The cert needs to be renewed" asks to "renew the cert". */
function passiveOrder(sentence: string): Ask | undefined {
  if (!/need|must|to be/.test(sentence)) return undefined;
  const { thing = "", verb = "", rest = "" } = PASSIVE.exec(sentence)?.groups ?? {};
  const base = baseForm(verb);
  if (!base || !isLasting(base) || NOT_A_THING.test(thing)) return undefined;
  const isName = !/^(?:the|this|these|our|it|an?|all)$/.test(firstWord(thing));
  const object = isName ? thing : thing.charAt(0).toLowerCase() + thing.slice(1);
  const name = sentence.startsWith("@") ? mentioned(sentence) : undefined;
  return { work: `${base} ${object.trim()}${rest}`, who: name ? "listener" : "anyone", name, firm: true };
}

/** "@ravi we need access to the cluster" */
function want(sentence: string): Ask | undefined {
  const { name, thing } = (sentence.includes(" need ") && WANTED.exec(sentence)?.groups) || {};
  return thing ? { work: `provide ${thing}`, who: "listener", name: person(name), firm: true } : undefined;
}

/** "PTAL at the caching PR", "Any chance of a review on the caching PR?" */
function reviewWanted(sentence: string): Ask | undefined {
  const thing = REVIEW_WANTED.exec(sentence)?.groups?.thing;
  return thing ? { work: `review ${thing}`, who: "listener", name: mentioned(sentence), firm: true } : undefined;
}
