import { oneOf } from "../language/pattern.ts";
import { calledAfter, calledBefore, HANDLE, mentioned, NAME, person } from "./people.ts";
import { baseForm, firstWord, isLasting, isVerb } from "./verbs.ts";

/** A request or commitment, as one sentence puts it. */
export interface Ask {
  /** From its verb on: "look into the export by Friday". */
  work: string;
  who: Lead["who"];
  /** The person whom the sentence names for it. */
  name?: string;
  /** Not a suggestion, and not hung on a condition. */
  firm: boolean;
}

/** Words that lead up to the verb of a piece of work. */
interface Lead {
  who: "listener" | "speaker" | "named" | "anyone";
  pattern: RegExp;
  /** `sure` is a request whatever the verb; `plain` needs a known verb; `soft` needs a lasting one, and only suggests. */
  force: "sure" | "plain" | "soft";
}

const ADVERBS =
  "(?:,? (?:please|pls|plz|kindly|also|just|maybe|perhaps|possibly|quickly|now|then|still|first|really|probably|definitely|actually|urgently|go ahead and|go and|try (?:to|and)|help(?: me| us)?(?: to)?(?= (?!with|me|us|out))|be able to|(?:need|have) to|make sure to))*,? ";
const ANYONE =
  "(?:some(?:one|body)|any(?:one|body)|one of you|every(?:one|body))(?: (?:from|on|in) (?:the )?[\\w-]+(?: team)?)?";
const MUST = "(?:needs? to|ha(?:ve|s) to|must|got to|gotta)";
const CLAUSE_START = "(?<=^|[,:;—–-] )";

function lead(who: Lead["who"], force: Lead["force"], ...choices: string[]): Lead {
  // Names are told by their capitals, so only their patterns mind the case.
  return {
    who,
    force,
    pattern: new RegExp(`(?<![\\w'])${oneOf(...choices)}${ADVERBS}`, who === "named" ? "gu" : "gi"),
  };
}

const LEADS: Lead[] = [
  lead("anyone", "sure", `(?:can|could|would|will) ${ANYONE}`, `${ANYONE},? please`),
  lead(
    "listener",
    "sure",
    "(?<!\\b(?:how|what|when|where|why) )(?:can|could|would|will) (?:you|u|ya)(?: (?:guys|all|both|two))?(?: mind)?",
    "do you mind|are you able to|(?:any chance|do you think) (?:that )?you (?:could|can)",
    "(?:great|good|helpful|appreciate it|grateful|wondering) if you (?:could|can|would)",
    "(?:I|we)(?: need| want|'d like| would like) you to",
    "please|pls|plz|kindly",
  ),
  lead(
    "listener",
    "plain",
    `you(?:'ll| will)? ${MUST}`,
    "(?:don't|do not) forget to|(?:remember|reminder|be sure) to|make sure (?:to|you)",
    `${CLAUSE_START}mind(?= \\w+ing)`,
  ),
  lead(
    "speaker",
    "plain",
    `I(?:'ll| will|'m going to|'m gonna| am going to| plan to| promise to|(?: still| also| just)? ${MUST})(?: be(?= \\w+ing))?`,
    "remind me to|note to self:",
  ),
  lead("speaker", "soft", "I (?:can|should)|let me", `${CLAUSE_START}(?:will|going to|gonna)`),
  lead("named", "plain", `(?:[Cc]an|[Cc]ould) (?<name>${HANDLE}|${NAME})`, `(?<name>${HANDLE})[,:]?(?: to| should)?`),
  lead(
    "named",
    "plain",
    `(?<name>${HANDLE}|${NAME})(?: and (?:${HANDLE}|${NAME}))?(?:'ll| will| (?:is|are) going to| (?:agreed|offered|volunteered) to| ${MUST})(?: be(?= \\w+ing))?`,
  ),
  lead(
    "anyone",
    "plain",
    `(?:we|${ANYONE})(?:'ll| will| still| also| really| urgently)? ${MUST}`,
    "todo:?",
    `${CLAUSE_START}(?:still )?need to`,
  ),
  lead("anyone", "soft", `(?:we|${ANYONE}) (?:should|ought to)|(?:can|could) we|let's|we(?:'ll| will)`),
  lead("listener", "soft", "you should"),
];

/** Every lead holds one of these, and most sentences hold none. */
const ANY_LEAD =
  /@|'ll|\b(?:can|could|would|will|mind|able|need|needs|want|like|please|pls|plz|kindly|to|must|gotta|gonna|sure|should|let|todo|self)\b/i;

/** Courtesies, and what is over as soon as it is said. */
const IDLE = new RegExp(
  `^${oneOf(
    "be|believe|imagine|hear|feel|enjoy|note|ignore|disregard|excuse|forgive|pardon|bear|accept|welcome|stay|wait|hold|like|love|want|mind|know|think|say|repeat|remember|understand|agree|admit|consider|keep|stop|mute|unmute|refrain|avoid|leave|speak up|need|miss",
    "do(?:n't| not)|not|never|no|yes|and|or|but|if|the|an?|my|to|for|in|on|at|with|as|so|that|this|it|I|we|you|thanks?",
    "(?:find|see)(?: \\w+)? (?:attached|enclosed|below|above)|see (?:you|my|what|how|if|that|it|the)|join (?:me|us) in",
    "let (?:me|us) know(?: if (?:you (?:have|need|want)|there|any|that|this)| what you think| your thoughts|\\W*$)|let you",
    "(?:contact|call|e-?mail|ping|reach out to|reach out)(?: me| us)?(?: \\S+){0,4} (?:if|with|for) (?:you|any|questions)",
    "(?:share|see|show) (?:my|your|the) screen|have (?:a (?:good|great|nice|lovely)|fun)|get back to (?:you|work)",
    "take (?:a (?:break|seat|day|nap|walk)|(?:\\w+ ){1,2}off|notes|your time|care\\W*$)|give (?:me|us) (?:a|one) (?:sec|second|minute|moment)",
    "go (?!through|over)|come (?!up with)|(?:get|bring|grab|order|buy|have|do|make|book|pick up)(?: \\w+){0,2} (?:lunch|coffee|pizzas?|snacks|donuts|cake|drinks|beers?|dinner|tacos)",
    "work (?:from|remotely)|(?:drop|log|sign) off|call it|move on|get started|wrap up\\W*$|do my best|try\\W*$|talk (?:to you|soon|later)",
  )}(?![\\w-])`,
  "i",
);

const CONDITION =
  /\b(?:if|unless|in case|maybe|perhaps|someday|eventually|at some point|one day)\b(?! you (?:get|have|can|could)| possible)/i;
const DENIAL = /\b(?:don't think|doubt|not sure|no need|said|asked|thought)\b[^,;]{0,20}$/i;
const TAKES_OBJECT = /^[\p{L}-]{3,} (?:the|an?|our|your|my|this|these|that|all|\S*[\d#]\S*) ?/iu;
const PASSIVE = new RegExp(
  `${CLAUSE_START}(?<thing>(?:[\\w#./'-]+ ){1,8}?)(?:still |also |really )?(?:${MUST} (?:be|get)|needs?) (?<verb>[a-z-]+)(?<rest>.*)`,
  "i",
);
const CHINESE = /(?:请|請|麻烦)(?:你|您)?(?!问|問|勿|不)(?<work>.{2,})/;

/** The requests and commitments in a sentence. */
export function asksIn(sentence: string): Ask[] {
  const starts = ANY_LEAD.test(sentence) ? workStarts(sentence) : [];
  if (starts.length === 0) return [passiveAsk(sentence) ?? chineseAsk(sentence) ?? []].flat();
  return starts.map(({ lead: { who, force }, from, verbAt, name }, index) => {
    const before = sentence.slice(0, from);
    const words = inBaseForm(sentence.slice(verbAt, starts[index + 1]?.from));
    const work =
      index + 1 < starts.length ? words.replace(/(?:[,;]| and)(?: and| also)*(?: @?[\w.]+,?)? $/, "") : words;
    const firm = force !== "soft" && !CONDITION.test(before);
    if (who !== "listener") return { work, who, name, firm };
    const after = calledAfter(work);
    const called = calledBefore(before);
    if (!called && after) return { work: work.replace(after.words, ""), who, name: after.name, firm };
    return { work, who, name: called ?? mentioned(/ @\S+$/.exec(work)?.[0] ?? ""), firm };
  });
}

interface WorkStart {
  lead: Lead;
  from: number;
  verbAt: number;
  name?: string;
}

function workStarts(sentence: string): WorkStart[] {
  const starts: WorkStart[] = [];
  for (const lead of LEADS) {
    for (const { 0: words, index: from, groups } of sentence.matchAll(lead.pattern)) {
      const verbAt = from + words.length;
      const name = person(groups?.name);
      if (lead.who === "named" && !name) continue;
      if (starts.some((other) => other.from < verbAt && from <= other.verbAt)) continue;
      if (opensWork(inBaseForm(sentence.slice(verbAt)), lead) && !DENIAL.test(sentence.slice(0, from))) {
        starts.push({ lead, from, verbAt, name });
      }
    }
  }
  return starts.sort((a, b) => a.from - b.from);
}

function opensWork(work: string, { force }: Lead): boolean {
  if (IDLE.test(work)) return false;
  if (force === "soft") return isLasting(work);
  return isVerb(firstWord(work)) || (force === "sure" && TAKES_OBJECT.test(work));
}

/** "Would you mind reviewing" and "I'll be reviewing" both ask for "review". */
function inBaseForm(work: string): string {
  return work.replace(/^[a-z-]+ing\b/i, (word) => baseForm(word.toLowerCase()) ?? word);
}

/** "The cert needs to be renewed" asks to "renew the cert". */
function passiveAsk(sentence: string): Ask | undefined {
  const {
    thing = "",
    verb = "",
    rest = "",
  } = (/needs?|must|to be/.test(sentence) && PASSIVE.exec(sentence)?.groups) || {};
  const base = baseForm(verb);
  if (!base || !isLasting(base) || /^(?:I|we|you|they) $|\b(?:not?|nothing|longer|if)\b|n't/i.test(thing))
    return undefined;
  const object = thing
    .trim()
    .replace(/^(?:also|and|but|so) /i, "")
    .replace(/^(?:The|This|These|That|Our|It|An?|All)\b/, (word) => word.toLowerCase());
  return { work: `${base} ${object}${rest}`, who: "anyone", firm: true };
}

function chineseAsk(sentence: string): Ask | undefined {
  const work = CHINESE.exec(sentence)?.groups?.work;
  return work ? { work, who: "listener", name: mentioned(sentence), firm: true } : undefined;
}

const ORDER = new RegExp(`^(?:(?:Also|And|Then|Hey|Okay|So),? )?(?:(?<name>${NAME})(?:[,:]| [—–-]) )?(?<work>.*)`, "u");
const NOUN_THEN_VERB = /^\S+ (?:\S+ ){0,4}?(?:is|are|was|were|has|have|went|looks|works|failed|passed|done)\b/;

/** A bare order: "Rotate the staging keys", "Ravi, rotate the staging keys". */
export function orderIn(sentence: string): Ask | undefined {
  const { name, work = "" } = ORDER.exec(sentence)?.groups ?? {};
  const isOrder = isLasting(work) && TAKES_OBJECT.test(work.replace(/^(\S+) (?:up|out|back|into)\b/, "$1"));
  if (!isOrder || IDLE.test(work) || NOUN_THEN_VERB.test(work) || work.endsWith("?")) return undefined;
  return { work, who: "listener", name: person(name), firm: person(name) !== undefined };
}

const POINTER =
  "(?:it|this|that|these|those|them|this one|that one|the (?:issue|problem|bug|following|attached|fix)|one)";
const ATTEND = oneOf(
  "(?:take|have) (?:a|another) (?:quick |closer )?look(?: at| into)?|(?:look|dig)(?: at| into| in)?",
  "investigate|fix|patch|resolve|debug|handle|check|review|do|take|own|grab|help(?: out)?(?: with)?|advise|confirm|approve",
  "take care of|work on|follow up(?: on)?|get (?:to|on)|sort(?: out)?|pick(?: up)?|treat",
);
const VAGUE = new RegExp(
  `^${ATTEND}(?: ${POINTER})?(?: out| up| over| here| as \\w+)?(?: and (?:fix|resolve|advise)(?: it)?)?$`,
  "i",
);
const LEANING = new RegExp(`^[\\w-]+(?: ${POINTER}(?: (?:back|up|out|over|off|again|(?:to|with|for) \\S+))?)?$`, "i");
const ATTENDING = new RegExp(`^${ATTEND}\\b`, "i");

/** "Take a look", "Fix it": the work is whatever was being talked about. */
export function isVague(title: string): boolean {
  return VAGUE.test(title);
}

/** "Renew them", "Roll it back": an action of its own, on something named elsewhere. */
export function leansOnContext(title: string): boolean {
  return LEANING.test(title);
}

/** "Look into the export" is what anyone would do about a failing export, and "Tell the customers" is not. */
export function attendsToFault(title: string): boolean {
  return ATTENDING.test(title) && !/^(?:review|approve|do|take(?! a))\b/i.test(title);
}
