import { isFiller, spelledOut } from "../language/cues.ts";
import { oneOf } from "../language/pattern.ts";
import { firstWord, isVerb } from "../language/verbs.ts";
import type { RequestPhrase } from "./asks.ts";
import { deadlineIn } from "./due.ts";

const LONGEST = 200;

/** Where the work ends and its reason, condition or afterthought begins. */
const AFTERTHOUGHT = new RegExp(
  oneOf(
    " [—–-]{1,2} |[—–]|; |[?!](?: |$)",
    " (?:because|cause|so that|so (?:we|I|it|they|you)|since (?:we|I|it|they|you)|as (?:we|I) (?:discussed|agreed))\\b",
    " (?:when(?:ever)?|if|once) (?:you (?:get|have|can|could|are)|you're|possible|that's ok|that works|I (?:get|have|can))\\b",
    ",? (?:and|then) (?:let (?:me|us) know|get back to|report back|keep (?:me|us))\\b",
    ", (?:but|which|it|it's|its|they|they're|that's|this is|I|I'm|we|we're|there|so|will|still|otherwise|thanks|since|as|no rush|not urgent|the \\w+ (?:is|are|was|has))\\b",
    " \\(?cc:? | to avoid ",
  ),
  "i",
);

const TRAILER = new RegExp(
  `[ ,(]${oneOf(
    "please|pls|plz|thanks|thank you|thx|ty|for (?:me|us)|too|as well|though|then|ok(?:ay)?|right|first|later|soon|shortly",
    "asap|as soon as (?:possible|you can)|urgently|immediately|right (?:away|now)|(?:for )?now|real quick|quickly",
    "at your (?:earliest )?convenience|at some point|after (?:the )?(?:stand-?up|lunch|this(?: call| meeting)?|call|meeting)",
    "(?<!\\b(?:to|with|for|from|and|ask|ping|tell) )@[\\w.-]+|and|or|but|so|also",
  )}$`,
  "i",
);

const PREAMBLE = new RegExp(
  `^${oneOf(
    "(?:hey|hi|yo|hello|morning)(?: (?:team|all|folks|everyone|there))?\\b",
    "(?:fyi|fwiw|btw|psa|separately|unrelated|(?:quick )?heads[ -]up|hmm+|ugh|uh oh|oh no|yikes|ok(?:ay)?|so|also|and|but|well|yeah|sorry)\\b",
    "(?:urgent|alert|alarm|critical|important|warning|reminder|todo|re|fwd?|aw)(?: ?[:!]| -)",
    "(?:it )?(?:looks|seems) like|I (?:think|noticed|see)(?: that)?\\b|just noticed(?: that)?|(?:is )?any(?:one|body) else |(?:we're|we are|I'm) (?=seeing|getting)",
    "@[\\w.-]+|\\[[^\\]]{1,30}\\]|[\\s,:;!.—–-]",
  )}+`,
  "i",
);

/** "look into the slow export by Friday, please?" gives "Look into the slow export". */
export function workTitle(work: string): string {
  const deadline = deadlineIn(work);
  const undated = (deadline ? work.replace(deadline, "") : work).replace(/\( ?\)/, "").replace(/ +(?=[ ,.?]|$)/g, "");
  const end = undated.search(AFTERTHOUGHT);
  return finish(end > 0 ? undated.slice(0, end) : undated);
}

/** A statement or a mail's subject, without what leads up to it. */
export function statementTitle(statement: string): string {
  const bare = statement.replace(PREAMBLE, "");
  const end = bare.search(AFTERTHOUGHT);
  return finish(end > 20 ? bare.slice(0, end) : bare);
}

function finish(words: string): string {
  let title = trimEnd(words);
  while (TRAILER.test(title)) title = trimEnd(title.replace(TRAILER, ""));
  // A name such as "db-1" or "iOS" keeps its case.
  const isWord = /^\p{Ll}+(?:[ ,]|$)/u.test(title) || isVerb(firstWord(title));
  return cut(isWord ? title.charAt(0).toUpperCase() + title.slice(1) : title);
}

function trimEnd(text: string): string {
  return text.replace(/[ .,:;!?。！？—–-]{1,20}$/, "");
}

export function cut(title: string): string {
  if (title.length <= LONGEST) return title;
  return `${title.slice(0, LONGEST - 1).replace(/ \S{0,20}$|[\ud800-\udbff]$/, "")}…`;
}

/** Why a title is too poor to make a task of, if it is. What was `listed` as an action item may be short. */
export function flawIn(title: string, { listed = false } = {}): string | undefined {
  const spelled = spelledOut(title);
  if (isFiller(title)) return "Its title is filler.";
  if (spelled.length < 10 && !listed) return "Its title is under 10 characters.";
  return (spelled.match(/[\p{L}\p{N}]/gu)?.length ?? 0) < 5 ? "Its title has under 5 letters or digits." : undefined;
}

const POINTER =
  "(?:it|this|that|these|those|them|(?:this|that) one|the (?:issue|problem|bug|following|attached|fix|same|pr|ticket)|issue)";
const LOOK = "(?:take|have) (?:a|another) (?:quick |closer )?look(?: at| into)?|(?:look|dig)(?: at| into| in)?";
const FIX = `${LOOK}|investigate|fix|patch|resolve|debug|handle|check|help(?: out)?(?: with)?|advise|confirm|treat|sort(?: out)?`;
const ATTEND = oneOf(
  FIX,
  "review|approve|do|take|own|grab|take care of|work on|follow up(?: on)?|get (?:to|on)|pick(?: up)?",
);

const VAGUE = new RegExp(
  `^${ATTEND}(?: ${POINTER})?(?: out| up| over| here| as \\w+)?(?: and (?:fix|resolve|advise|close)(?: it)?)?$`,
  "i",
);
const REFERS_ELSEWHERE = new RegExp(
  `^[\\w-]+${oneOf(
    `(?: ${POINTER}(?: (?:back|up|out|over|off|again|(?:to|with|for|per|before) \\S+(?: \\S+){0,2}))?(?: some more| and [\\w-]+(?: it)?)?)?`,
    " (?:with|to) (?:the )?\\S+| (?:about|along|on|up|out)",
    " (?:their|his|her)(?: \\S+){1,2}|(?: \\S+){1,3} (?:to match|accordingly)",
  )}$`,
  "i",
);
const FIXING = new RegExp(`^(?:${FIX})\\b`, "i");

/** "Take a look", "Fix it": the work is whatever was being talked about. */
export function isVague(title: string): boolean {
  return VAGUE.test(title);
}

/** Neither vague nor, like "Renew them" and "Roll it back", an action on something named elsewhere. */
export function isSelfContained(title: string): boolean {
  return !isVague(title) && !REFERS_ELSEWHERE.test(title);
}

/** "Look into the export" is what anyone would do about a failing export, and "Tell the customers" is not. */
export function attendsToFault(title: string): boolean {
  return FIXING.test(title);
}

/** In "The deploy script is odd, can you take a look?", the clause before the request. */
export function leadIn({ before = "" }: RequestPhrase): string | undefined {
  return /^.*(?=[,;:] | [—–-] )/.exec(before)?.[0];
}

/** "Take a look" says nothing in a queue, so it gets the first of `topics` that says something. */
export function withTopic(title: string, topics: (string | undefined)[]): string {
  const topic = topics.map((text = "") => statementTitle(text)).find((text) => text.length >= 8 && text.includes(" "));
  if (!topic) return title;
  return /^(?:do|take) (?:it|th\w+|the following)$/i.test(title) ? topic : cut(`${title}: ${topic}`);
}
