import { oneOf } from "../language/pattern.ts";
import { baseForm, firstWord, hasObject, isCommand, isLasting, isVerb } from "../language/verbs.ts";
import { calledAfter, calledBefore, HANDLE, mentioned, NAME, person } from "./people.ts";

/** Sentences that have the form of a request and want nothing. */
const COURTESY = new RegExp(
  oneOf(
    "\\b(?:if|should) (?:you|there) (?:have|are|need|require) (?:any |some )?(?:\\w+ )?(?:questions|concerns|queries|assistance)",
    "\\b(?:with|for) any (?:\\w+ )?questions|\\bif you need anything|\\bhesitate(?: to (?:reach out|ask|contact|get in touch)|\\W*$)",
    "\\b(?:address book|safe[ -]senders?|contacts? list|to ensure (?:\\w+ )?delivery|do not (?:reply|respond) to this)\\b",
    "\\bplease (?:find|see) (?:the )?(?:attached|enclosed)|\\b(?:attached|enclosed),? please find",
    "\\bconsider the environment|\\breceived this (?:\\w+ )?in error",
  ),
  "i",
);

/** Words after "please" or "I'll" that are manners, private life, or over as soon as they are said. */
const IDLE = new RegExp(
  `^${oneOf(
    "be|believe|imagine|guess|hear|feel|enjoy|note|ignore|disregard|excuse|forgive|pardon|bear|accept|welcome|stay|wait|hold",
    "like|love|want|mind|know|think|say|repeat|remember|understand|agree|admit|consider|keep|mute|unmute|refrain|avoid",
    "leave|speak up|need|miss|do(?:n't| not)|not|never|no|yes|and|or|but|if|the|an?|my|to|for|in|on|at|with|as|so|that|this|it|I|we|you|thanks?",
    "(?:find|see)(?: \\w+)? (?:attached|enclosed|below|above)|see (?:you|my|what|how|if|that|it|the)|join (?:me|us|the (?:call|meeting|huddle))",
    "let (?:me|us) know(?: if (?:you (?:have|need|want)|there|any|that|this)| what you think| your thoughts|\\W*$)|let you",
    "(?:share|see|show) (?:my|your|the) screen|(?:stop|start) (?:the )?(?:sharing|recording)|have (?:a (?:good|great|nice|lovely)|fun)",
    "take (?:a (?:break|seat|day|nap|walk)|(?:\\w+ ){1,2}off|notes|your time|care\\W*$)|give (?:me|us) (?:a|one) (?:sec|second|minute|moment)",
    "(?:get|bring|grab|order|buy|have|do|make|book|pick up)(?: \\w+){0,2} (?:lunch|coffee|pizzas?|snacks|donuts|cake|drinks|beers?|dinner|kids?)",
    "go(?! through| over)|come(?! up with)|(?:run|try|start|stop|see|wrap up)(?=[,.!]|$)|work (?:from|remotely)|(?:drop|log|sign) off(?! on)|react|give yoursel\\w+",
    "write (?:\\w+ ){0,2}down|call it|move on|get (?:started|back to)|do my best|talk (?:to you|soon|later|about)|start (?:with|by)|go (?:first|next)",
  )}(?![\\w-])`,
  "i",
);

/** "Please review the draft and call if you have any questions" keeps its first half. */
function withoutCourtesy(sentence: string): string {
  if (!COURTESY.test(sentence)) return sentence;
  const clauses = sentence.split(
    /(?=,? and (?:please |then )?(?:let|call|give|feel|contact|get|e-?mail|reach|do|don't)\b|[;.] )/i,
  );
  return clauses.filter((clause) => !COURTESY.test(clause) || /\bdiscuss/.test(clause)).join("");
}

export function isCourtesy(sentence: string): boolean {
  return withoutCourtesy(sentence) === "";
}

export function isIdle(work: string): boolean {
  return IDLE.test(work);
}

/** Words that lead up to the verb of a piece of work. */
interface Lead {
  who: "listener" | "speaker" | "named" | "anyone";
  /**
   * What must follow. `sure`: any verb. `plain`: a known verb. `bare`: a known verb that cannot be a noun there.
   * `soft` only suggests, and needs a lasting verb.
   */
  force: "sure" | "plain" | "bare" | "soft";
  pattern: RegExp;
}

const ADVERB = oneOf(
  "please|pls|plz|kindly|also|just|maybe|perhaps|possibly|quickly|now|then|still|first|really|probably|definitely|actually",
  "urgently|go ahead and|go and|try (?:to|and)|help(?: me| us)?(?: to)?(?= (?!with|me|us|out))",
  "be able to|(?:need|have) to|make sure to",
);
const ANYONE =
  "(?:some(?:one|body)|any(?:one|body)|one of you|every(?:one|body))(?: (?:from|on|in) (?:the )?[\\w-]+(?: team)?)?";
const MUST = "(?:needs? to|ha(?:ve|s) to|must|got to|gotta)";
const BE_DOING = "(?: be(?= \\w+ing))?";
const CLAUSE_START = "(?<=^|[,:;—–-] )";
const PERSON = `(?:${HANDLE}|${NAME})`;

function lead(who: Lead["who"], force: Lead["force"], ...choices: string[]): Lead {
  // Names are told by their capitals, so only their patterns mind the case.
  const flags = who === "named" ? "gu" : "gi";
  return { who, force, pattern: new RegExp(`(?<![\\w'])${oneOf(...choices)}(?:,? ${ADVERB}){0,5},? `, flags) };
}

/** Where two overlap, the earlier row wins. */
const LEADS: Lead[] = [
  lead(
    "anyone",
    "sure",
    `(?:can|could|would|will) ${ANYONE}`,
    `${ANYONE},? please`,
    `(?:great|good|nice) if ${ANYONE} could`,
  ),
  lead(
    "listener",
    "sure",
    "(?:can|cna|could|coudl|cud|would|will)(?<!\\b(?:how|what|when|where|why) \\w+) (?:you|u|ya)(?: (?:guys|all|both|two))?(?: mind)?",
    "do you mind|are you able to|(?:any chance|do you think) (?:that )?you (?:could|can)",
    "(?:great|good|helpful|appreciate it|grateful|wondering) if you (?:could|can|would)",
    "(?:I|we)(?: need| want|'d like| would like) you to",
    "please|plase|pleae|plese|plesae|pelase|pls|plz|kindly",
  ),
  lead(
    "listener",
    "plain",
    `you(?:'ll| will)? ${MUST}`,
    "(?:don't|do not) forget to|(?:remember|reminder|be sure|your turn) to|make sure (?:to|you)",
    `(?<=^|[,:;—–-] |@\\S{1,60} )mind(?= \\w+ing)`,
  ),
  lead(
    "speaker",
    "plain",
    `I(?:'?ll| will|'m going to|'m gonna| am going to| plan to| promise to|(?: still| also| just)? ${MUST})${BE_DOING}`,
    "remind me to|note to self:|I can(?= (?:take|do|handle|own) (?:it|this|that))",
  ),
  lead("speaker", "bare", "^today:"),
  lead("speaker", "soft", "I (?:can|should)|let me", `${CLAUSE_START}(?:will|going to|gonna)`),
  lead("named", "plain", `[Cc](?:an|ould) (?<name>${PERSON})`),
  lead(
    "named",
    "plain",
    `(?<name>${PERSON})(?: and ${PERSON})?(?:'ll| will| (?:is|are) going to| (?:agreed|offered|volunteered) to| ${MUST})${BE_DOING}`,
  ),
  lead("named", "bare", `(?<name>${HANDLE})(?<!\\b(?:with|from|to|by|for) \\S+)[,:]?(?: to| should)?`),
  lead(
    "anyone",
    "plain",
    `(?:we|${ANYONE})(?:'ll| will| still| also| really| urgently)? ${MUST}`,
    `need ${ANYONE} to|^who can`,
    `todo:?|${CLAUSE_START}(?:still )?need to`,
  ),
  lead("anyone", "soft", `(?:we|${ANYONE}) (?:should|ought to)|(?:can|could) we|let's|we(?:'ll| will)`),
  lead("listener", "soft", "you should"),
];

/** Every lead holds one of these, and most sentences hold none. */
const ANY_LEAD =
  /@|'ll|\bill |\b(?:can|cna|could|coudl|cud|would|will|mind|p[el]{1,2}[aes]{2,4}|pls|plz|need (?:some|any)\w+|today(?=:)|kindly|must|gotta|gonna|sure|should|let|todo|self)\b|(?:able|needs?|you|ha(?:ve|s)|got|forget|remember|reminder|going|plan|promise|turn|me|ed|ought) to /i;

/** A request or commitment, as one sentence puts it. */
export interface RequestPhrase {
  /** From its verb on: "look into the export by Friday". */
  work: string;
  who: Lead["who"];
  /** The person whom the sentence names for it. */
  name?: string;
  /** Not a suggestion, and not hung on a condition. */
  firm: boolean;
  /** What the sentence says before it comes to this. */
  before?: string;
  /** It is not in English, so the verb lists and the mail model cannot judge it. */
  isForeign?: boolean;
}

interface Opening {
  lead: Lead;
  from: number;
  verbAt: number;
  name?: string;
}

const CONDITION =
  /\b(?:if|unless|in case|maybe|perhaps|someday|eventually|at some point|one day)\b(?! you (?:get|have|can|could)| possible)/i;
const DENIAL =
  /\b(?:don't think|doubt|not sure|no need|said|asked|thought|do|did|why|whether)\b[^,;]{0,6}$|["“][^"”]*$/i;
const NEXT_CLAUSE = /(?:[,;]| and)(?: and| also| then)*(?: @?[\w.]+,?)? $/;

const OPENS_WORK: Record<Lead["force"], (work: string) => boolean> = {
  sure: (work) => isVerb(firstWord(work)) || hasObject(work),
  plain: (work) => isVerb(firstWord(work)),
  bare: isCommand,
  soft: isLasting,
};

/** The requests and commitments in a sentence that have a lead, such as "can you" or "I'll". */
export function asksIn(text: string): RequestPhrase[] {
  if (!ANY_LEAD.test(text)) return [];
  const sentence = withoutCourtesy(text);
  const openings = openingsIn(sentence);
  return openings.map(({ lead: { who, force }, from, verbAt, name }, index) => {
    const before = sentence.slice(0, from);
    const next = openings[index + 1];
    const work = inBaseForm(next ? sentence.slice(verbAt, next.from).replace(NEXT_CLAUSE, "") : sentence.slice(verbAt));
    const firm = force !== "soft" && !CONDITION.test(before);
    return { who, firm, before, ...(who === "listener" ? addressed(before, work) : { work, name }) };
  });
}

function openingsIn(sentence: string): Opening[] {
  const openings: Opening[] = [];
  for (const lead of LEADS) {
    for (let match = lead.pattern.exec(sentence); match; match = lead.pattern.exec(sentence)) {
      const from = match.index;
      const verbAt = from + match[0].length;
      const name = person(match.groups?.name);
      if (lead.who === "named" && !name) continue;
      if (openings.some((other) => other.from < verbAt && from <= other.verbAt)) continue;
      const work = inBaseForm(sentence.slice(verbAt));
      if (OPENS_WORK[lead.force](work) && !isIdle(work) && !isDenied(sentence.slice(0, from))) {
        openings.push({ lead, from, verbAt, name });
      }
    }
  }
  return openings.sort((a, b) => a.from - b.from);
}

/** "I don't think we need to…", and what is only quoted. */
function isDenied(before: string): boolean {
  return DENIAL.test(before.replace(/["“][^"“”]*["”]/g, ""));
}

function addressed(before: string, work: string): Pick<RequestPhrase, "work" | "name"> {
  const name = calledBefore(before);
  const after = name ? undefined : calledAfter(work);
  if (after) return { work: work.replace(after.words, ""), name: after.name };
  return { work, name: name ?? mentioned(/(?: \S+)? @\S+$/.exec(work)?.[0] ?? "") };
}

/** "Would you mind reviewing" and "I'll be reviewing" both ask for "review". */
function inBaseForm(work: string): string {
  return work.replace(/^[a-z-]+ing\b/i, (word) => baseForm(word.toLowerCase()) ?? word);
}
