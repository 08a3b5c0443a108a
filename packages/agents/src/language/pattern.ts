/** A group that matches any of the choices, each a piece of a regular expression. */
export function oneOf(...choices: string[]): string {
  return `(?:${choices.join("|")})`;
}

/** Matches any of the choices as whole words, in any case. It is global, so test it with `affirms` or `mentions`. */
export function phrases(...choices: string[]): RegExp {
  return new RegExp(`\\b${oneOf(...choices).replaceAll("'", "['’]")}\\b`, "gi");
}

/** Like `test`, which on a global pattern would start where the last call stopped. */
export function mentions(text: string, pattern: RegExp): boolean {
  return text.search(pattern) >= 0;
}

/** How far to either side a word can bear on a match. The bound keeps the cost linear. */
const REACH = 100;

const CLAUSE_BREAK = /[.!?;:,](?:\s|$)|\n|[—–(]| - |\b(?:but|because|however|although|why|since)\b/;

/** Words that a negation reaches across: "not really that urgent", but not "don't know what broke". */
const TRANSPARENT = oneOf(
  "an?|the|any|this|that|it|it's|is|are|be|been|being|there|there's|as|at all|of|for|to|with|in",
  "very|really|so|too|super|all|quite|yet|even|longer|more|\\w+ly",
  "think|believe|seems?|looks? like|considered|call|ha(?:ve|s|d)|having|see|seen|seeing|caus(?:e|es|ed|ing)",
  "signs?|evidence|reports?|known|real|actual|full|major|customers?|users?|production|prod|\\w+ n?or",
);
const NEGATED = new RegExp(
  `(?:\\b(?:not|no|never|none|nothing|nobody|neither|nor|without|zero|non|hardly)|n't)[ -](?:${TRANSPARENT} ){0,4}$`,
);

const SUPPOSED = new RegExp(
  `\\b${oneOf(
    "if|unless|whether|in case|in the event|cases? where|when(?! (?:i|we) (?:open|visit|try))|whenever|suppose|assuming|imagine|otherwise",
    "(?:could|would|might|may|will)(?! (?:you|u|we|i|someone|somebody|anyone|not|look|check|investigate|take|says|said|thinks|reports|noticed|saw)\\b)",
    "can (?:cause|lead|result|trigger|become|make)|risk(?= (?:of|that|is|an?) | $)|risks|risking|potential|possibility|future",
    "avoid(?:s|ing)?|prevent(?:s|ing)?|simulat\\w+|(?:prepare|plan|runbook|playbook|protect|guard) (?:for|against)",
    "(?:planned|scheduled)(?= $)|before (?:it|this|we)",
  )}\\b`,
);

/** A condition that opens a sentence covers all that follows from it, but not a statement with a verb of its own. */
const CONDITION_OPENS = /(?:^|[.!?;:]\s|\n)\s*(?:if|unless)\b[^.!?;\n]*$/;
const OWN_VERB = /\b(?:is|are|am|was|were|ha(?:ve|s)|went|can't|cannot|please|need)\b|'(?:s|re)\b/;
const SENTENCE_REACH = 200;

const EARLIER =
  "yesterday|in (?:19|20)\\d\\d|(?<!\\bin the )last (?:time|night|week|weekend|month|quarter|year|\\w+day)|(?:\\w+ ){1,2}(?:days?|weeks?|months?) ago";
const PAST_BEFORE = new RegExp(
  `\\b${oneOf(
    `(?:${EARLIER}|\\w+day)'s`,
    "previous|past|earlier|recent|resolved|fixed|mitigated|recovered from|used to be",
    "(?:after|during|following) (?:the|an?|that)",
    "(?:post-? ?mortem|retro(?:spective)?|rca|write-?up|lessons|learnings)(?: \\w+)? (?:for|of|on|from|about)",
  )} (?:[\\w'-]+ ){0,3}$`,
);

const CLOSED_HEADLINE = /(?:^|\n|: |\[)(?:post-?mortem|rca|retro(?:spective)?|resolved)(?::|\]| -)[^\n.]*$/;

const RESOLVED = "resolved|fixed|over(?! \\w)|mitigated|recovered|restored|patched|back (?:up|online|to normal)";
const UNDONE_AFTER = new RegExp(
  oneOf(
    "^ (?:post-? ?mortem|retro(?:spective)?|rca|drill|simulation|runbook|playbook|window)\\b",
    `^(?: (?!since|from|began|found|\\w+ed\\b)[\\w-]+){0,4} (?:${EARLIER})\\b(?<! after (?:${EARLIER}))(?![^.]*\\b(?:still|again|(?:n't|not) come back))`,
    "^[^.\\n]{0,30} [-–—] (?:post-? ?mortem|rca)\\s*(?:\\n|$)",
    "^(?:\\?|:| -) *(?:no|none|false|n/a)\\s*(?:[.,\\n]|$)",
    `^(?: [\\w-]+){0,3}? (?:is|was|are|were|(?:has|have)(?: been)?) (?:now |fully )?(?:${RESOLVED})\\b`,
    `^[^.\\n]*(?:[.,;]|\\b(?:but|and)) (?:(?:it|all|everything|we)(?:'s|'re| is| are| has)? |is |has )(?:now |been |since )*(?:${RESOLVED})\\b`,
  ),
);

/** Whether the global `pattern` matches somewhere that is not negated, supposed, or over and done with. */
export function affirms(text: string, pattern: RegExp): boolean {
  if (!pattern.global) throw new TypeError(`${pattern} needs the g flag.`);
  for (let from = 0; ; ) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    pattern.lastIndex = 0;
    if (!match) return false;
    from = match.index + Math.max(match[0].length, 1);
    if (holds(text, match.index, from)) return true;
  }
}

function holds(text: string, start: number, end: number): boolean {
  const before = fold(text.slice(Math.max(0, start - REACH), start));
  if (CLOSED_HEADLINE.test(before)) return false;
  const clause = before.split(CLAUSE_BREAK).at(-1) ?? "";
  if (NEGATED.test(clause) || SUPPOSED.test(clause) || PAST_BEFORE.test(clause)) return false;
  const sentence = fold(text.slice(Math.max(0, start - SENTENCE_REACH), start));
  if (CONDITION_OPENS.test(sentence) && !OWN_VERB.test(clause + fold(text.slice(start, end)))) return false;
  return !UNDONE_AFTER.test(fold(text.slice(end, end + REACH)));
}

function fold(text: string): string {
  return text.toLowerCase().replaceAll("’", "'");
}
