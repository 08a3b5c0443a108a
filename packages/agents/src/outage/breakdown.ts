import { affirms } from "../language/affirms.ts";
import { mentions, oneOf, phrases } from "../language/pattern.ts";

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
