import { NO_EVENT } from "../language/cues.ts";
import { affirms, mentions, oneOf, phrases } from "../language/pattern.ts";

/** The whole product. One app that is "dead" or "unresponsive" is a bug, but the site is an outage. */
const WHOLE = "(?:prod|production|site|website|platform)";
const SYSTEM = `(?:${WHOLE}|service|server|cluster|gateway|api|app|database|db|checkout|login|payments)`;
const IS = "(?:'s| is| are| went| has been| have been)(?: still| now| just| \\w+ly)?";

const EVERYONE = "(?:every(?:one|body)|any(?:one|body)|all (?:of )?(?:our |the )?(?:users|customers))";
const GET_IN = "(?:log ?in|sign ?in|(?:complete )?check ?out|pay|place orders)(?! (?:with|using|yet)\\b)";
const TRAFFIC = "(?:request|payment|order|login|checkout|write|transaction|service)s?";
const FAILING = "(?:failing|erroring|timing out|5\\d\\ding|(?:returning|throwing|giving) (?:5\\d\\ds?|5xx|errors))";

/** What can be "down" with no harm to anyone else: a person, someone's own connection, a figure. */
const HARMLESS = oneOf(
  "I|he|she|who|anyone|everyone|wi-?fi|my \\w+|machine|printer|morale",
  "latency|p\\d\\d|errors|rates?|counts?|numbers|usage|load|traffic|times?|volume|cpu|memory|tickets|bugs|coverage|velocity",
  "costs?|spend|prices?|sales|revenue|stock|market|conversions?|churn|retention|engagement",
);

/** Words after "down" that give it another sense. */
const OTHER_SENSE = oneOf(
  "to|by|from|there|here|the|at the bottom|gracefully|an?(?! (?:second|third|few) time)|slightly|(?:one|two) (?:engineer|person|people)s?",
  "with (?:that|it|the flu|a cold|a fever|covid)|for (?:lunch|that|pairing|maintenance|servicing|good)|this (?:week|month|quarter|year)",
);
const DOWN = `(?:down|donw|dwon)(?! ${OTHER_SENSE}\\b| [\\d.]+ ?(?:%|ms|points)|-)`;
const NOT_ASKED = "(?<!\\bis (?:the |our )?\\w+ )(?!down\\?)";
const NOT_ON_PURPOSE = "(?<!\\b(?:shut|take|scale|tear|spin|turn|wind|slow|lock) (?:[\\w-]+ ){1,4})";

const OUTAGE_NOT_AT_HAND = oneOf(
  "(?:about|for|of|with|from|on|regarding) (?:the|that|their)(?: [\\w-]+){0,2}",
  "(?<!just |ve |has )had an?(?: \\w+)?",
);

const ENGLISH = [
  `outage(?<!\\b${OUTAGE_NOT_AT_HAND} outage)(?! at (?:home|my)| (?:resolved|over)(?:[.,!]|$))${NO_EVENT}`,
  `(?:is|are|went|gone|be|been|it's|we're|everything's)(?<!\\b${HARMLESS} (?:has |will )?\\w+)(?: (?:still|now|\\w+ly|hard|all))? ${DOWN}`,
  SYSTEM +
    oneOf(
      `(?:'s)?(?: still)? ${NOT_ON_PURPOSE}${NOT_ASKED}${DOWN}`,
      `(?:${IS}| still| now| \\w+ly)? (?:unavailable|unreachable|offline(?! for good)|not accepting (?:any )?connections)`,
      `(?:${IS} (?:broken|${FAILING})| (?:won't|doesn't|does not) (?:load|work)|(?: is)? not (?:loading|working)) for ${EVERYONE}`,
      `${IS} (?:unresponsive|not responding|dead) in prod(?:uction)?`,
      `(?<=${WHOLE})(?: database| db| api| cluster)?(?:${IS} (?:dead|on fire|unresponsive|not responding|not loading|hosed|(?<=(?:completely|totally) )broken)|(?: just| has)? (?:fell over|crashed|died)| won't load)`,
    ),
  `(?:took|taken|brought|knocked) (?:down|out) (?:the |our |all of )?(?:whole |entire )?${WHOLE}(?<!\\b(?:I|we) \\w+ \\w+ (?:the )?\\w+)`,
  `(?:customers|users|everyone)(?: (?:are|is|still|now|currently))* (?:(?:can'?t|cannot|unable to) ${GET_IN}|locked out(?! after| when))`,
  `(?:all|every|100% of) (?:our )?${TRAFFIC} (?:attempts |to (?:the )?[\\w-]+ )?(?:are |is )?${FAILING}|everything(?:'s| is) ${FAILING} (?:in|on) prod(?:uction)?`,
  "5\\d\\d(?:s|ing)? (?:on|for) (?:all|every) (?:request|page)s?|(?:not serving any|dropping all) (?:traffic|requests)",
  `(?:nobody|no one|no customers?|none of (?:our|the) (?:customers|users)) (?:can|(?:is|are) able to) (?:${GET_IN}|access|reach)`,
  `(?:no|zero) ${TRAFFIC} (?:are going|have gone|are coming) through|we (?:can't|cannot) (?:process|take|accept) any ${TRAFFIC}`,
];

// The plainest way to say it in other languages. `affirms` reads English only, so each leaves out its own "if".
const LATIN_SCRIPT = [
  "(?:production|prod|site|serveur|service|api) est (?:en panne|hors ligne)(?<!\\bsi [^.,]{1,40})",
  "(?:produktion|prod|seite|webseite|server|api|datenbank) ist ausgefallen",
  "(?:producción|produção|sitio|site|servidor|servicio|api) está (?:caíd[oa]|fora do ar)(?<!\\bs[ie] [^.,]{1,40})",
];
const OTHER_SCRIPTS = [
  "(?:прод|продакшн|сайт|сервер) (?:лежит|упал|недоступен|не работает)(?<!если [^.,]{1,40})",
  "(?:宕机|當機)了(?<!如果[^。，]{0,20})|(?:生产环境|线上|网站|服务器?)挂了(?<!如果[^。，]{0,20})",
  "(?:本番|本番環境|サイト|サーバー?)が(?:ダウンして|落ちて)(?:います|る(?![\\u3040-\\u9fff]))",
];

export const FOREIGN_OUTAGE = new RegExp(oneOf(phrases(...LATIN_SCRIPT).source, ...OTHER_SCRIPTS), "gi");

/** Something that people rely on cannot be used. It is global: test it with `affirms`. */
export const OUTAGE = new RegExp(oneOf(phrases(...ENGLISH, ...LATIN_SCRIPT).source, ...OTHER_SCRIPTS), "gi");

const FEAR = new RegExp(
  oneOf(
    `^(?:@\\S+ )?is (?:the |our )?${SYSTEM} down\\b`,
    `\\b${SYSTEM} (?:down\\?|(?:may|might) be down(?=[.,!?]|$| again))`,
    `\\bcan'?t reach ${WHOLE}\\b`,
  ),
  "i",
);

/** Someone fears an outage and is not sure. That is worth a look, but is not critical. */
export function fearsOutage(text: string): boolean {
  return / down|t reach/i.test(text) && FEAR.test(text);
}

// No list of phrases holds every way to tell of an outage. Most ways have the same parts, in any order: something
// that people rely on, a failure, and a word for how far it reaches.

const PRODUCTION = phrases("prod|production");
const FLOW = oneOf(
  "(?:request|payment|order|log-?in|sign-?in|sign-?up|checkout|write|transaction|booking|upload|purchase|connection)s?",
  "(?:api call|query|querie|card|e-?mail|notification|webhook|message)s?|traffic",
);
export const RELIED_ON = phrases(
  "prod|production|site|website|homepage|storefront|platform|app|api|service|backend|search|auth|sso|dns|cdn|dashboard|portal",
  "database|db|cluster|region|load balancer|gateway|ingress|endpoints?|servers?|customers|users|clients|tenants",
  "(?:request|payment|order|log-?in|sign-?in|sign-?up|checkout|transaction|booking|webhook)s?|traffic",
);

const COLLAPSE = [
  "crashed|crash-?loop(?:ing|backoff)?|dead|died|fell over|tipped over|melt(?:ed|ing)|dropped off|went (?:dark|away)",
  "(?:is|are|looks?|seems?|'s)(?: \\w+ly)? (?:broken|borked|busted|hosed|toast|gone|read-only|oom)|blackout|ground to a halt",
  "unreachable|unavailable|unresponsive|unusable|lost quorum|(?:we|just) lost(?: [\\w-]+){0,3} (?:database|db|cluster|primary|region|quorum|connectivity)",
];
const SYMPTOM = "(?:errors?|time-?outs?|(?:blank|white|error) (?:page|screen)s?)";
const FAILURE = phrases(
  ...COLLAPSE,
  "fail(?:s|ing|ed)|erroring|crash(?:es|ing)|timing out|times out|hang(?:s|ing)|frozen|inaccessible|locked out|broke|downtime",
  `5\\d\\d(?:s|ing)|5xx|(?:an?|with|returns?|returning) 50[0234]|(?:(?:return|throw|gett|see|giv|serv|show)ing|gets?|sees?)(?: [\\w-]+){0,2} ${SYMPTOM}`,
  "(?:dropp|reject|refus|bounc)ing|being (?:dropped|rejected|refused|declined)|flatlined",
  "(?:stopped|not|isn't|aren't) (?:going (?:through|out)|coming (?:in|up)|being \\w+ed|(?:work|respond|resolv|load|process|serv|accept|send)ing)",
  "(?:can'?t|cannot|unable to) (?:get in|reach|connect|access|use|load|log ?in|sign ?in)|(?:won't|doesn't) (?:load|respond|start)",
);
const COLLAPSED = phrases(...COLLAPSE);
/** A failure and its reach in one. */
const STANDSTILL = phrases(
  `(?:no|zero) (?:successful ${FLOW}|healthy \\w+s|${FLOW} (?:are|is|ha(?:ve|s) been) (?:succeeding|getting through|completing|(?:being )?(?:processed|sent|delivered|served)))`,
  `${FLOW} (?:have |has )?(?:dropped|fell|went|are down|is down|down) to zero|nothing (?:loads|is (?:responding|loading|getting through))`,
  "none of (?:the|our)(?: \\w+){1,2} (?:are|is) (?:responding|up|reachable|healthy|working)",
  "(?:nobody|no one)(?: can|'s able to| is able to) (?:get in|connect|check ?out|log ?in|sign ?in|load|use)",
);

const EVERYWHERE = phrases(
  `(?:all|every|any|100% of)(?: of)?(?: our| the)?(?: (?!invalid|bad|old)\\w+)? (?:${FLOW}|(?:customer|user|client|tenant|region|endpoint|pod|node|instance)s?)`,
  "(?:for|to|affects|affecting) (?:every|any)(?:one|body|thing)|every(?:one|body)(?:'s| is)|everywhere|globally|worldwide",
  "completely|entirely|totally|total downtime|across the board|(?:site|company)-?wide|(?:whole|entire) (?:\\w+ )?(?:site|region|platform|app|api|service|cluster|fleet)",
);

/** It happens only under a condition, to one person, or to something that is not the product. */
const CONFINED =
  /\b(?:when(?! \w+ing (?:the|our) (?:app|site))|whenever|if|unless|for me|my|sometimes|occasionally|intermittent\w*|flaky|builds?|branch|lint\w*|docs?|should|was|were|by default)\b/i;
const LONGEST_SENTENCE = 300;

/** A `total` one is an outage. A `partial` one is worth a person's look. */
export function breakdownIn(sentence: string): "total" | "partial" | undefined {
  if (sentence.length > LONGEST_SENTENCE || !mentions(sentence, RELIED_ON) || CONFINED.test(sentence)) return undefined;
  if (affirms(sentence, STANDSTILL)) return "total";
  if (!affirms(sentence, FAILURE)) return undefined;
  const isTotal = affirms(sentence, EVERYWHERE) || (affirms(sentence, PRODUCTION) && affirms(sentence, COLLAPSED));
  return isTotal ? "total" : "partial";
}
