import { oneOf } from "../language/pattern.ts";
import { HANDLE, NAME } from "./people.ts";

/** Words that lead up to the verb of a piece of work. */
export interface Lead {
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
export const LEADS: Lead[] = [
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
export const ANY_LEAD =
  /@|'ll|\bill |\b(?:can|cna|could|coudl|cud|would|will|mind|p[el]{1,2}[aes]{2,4}|pls|plz|need (?:some|any)\w+|today(?=:)|kindly|must|gotta|gonna|sure|should|let|todo|self)\b|(?:able|needs?|you|ha(?:ve|s)|got|forget|remember|reminder|going|plan|promise|turn|me|ed|ought) to /i;
