import { oneOf } from "../language/pattern.ts";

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
export function withoutCourtesy(sentence: string): string {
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
