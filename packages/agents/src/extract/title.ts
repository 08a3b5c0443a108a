import { isFiller } from "../language/cues.ts";
import { oneOf } from "../language/pattern.ts";
import { spelledOut } from "../language/script.ts";
import { deadlineIn } from "./due.ts";
import { firstWord, isVerb } from "./verbs.ts";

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

const HESITATION = /\b(?:u[hm]+|erm?|mm+|hmm+)\b[,.]? ?|, you know,|\.{3} ?/gi;
const STUTTER = /\b([a-z]{1,12})(?: \1\b)+/gi;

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

export function withoutHesitation(speech: string): string {
  return speech.replace(HESITATION, "").replace(STUTTER, "$1").trim();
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
