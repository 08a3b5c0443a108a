import { words } from "./pattern.ts";

// Every exported pattern is global: test it with `affirms` or `mentions`.

const SYSTEM =
  "(?:prod|production|site|website|service|server|cluster|gateway|api|app|database|db|checkout|login|payments)";

/** What can be "down" with no harm to anyone else: a figure, a person, someone's own connection. */
const HARMLESS =
  "(?:I|he|she|who|anyone|wi-?fi|my \\w+|latency|errors|rates?|counts?|numbers|usage|load|costs?|prices?|sales|revenue|stock|market|traffic|times?|machine|printer)";

/** Something that people rely on cannot be used. */
export const OUTAGE = words(
  "outage(?<!\\b(?:about|for|of|with|from|on|regarding) (?:the|that|their)(?: [\\w-]+){0,2} outage)",
  `(?:is|are|went|gone|be|been|it's|we're)(?<!\\b${HARMLESS} (?:has |will )?\\w+)(?: (?:still|now|\\w+ly|hard|all))? down(?! (?:to|by|from|with (?:that|it|the flu|a cold|covid)|there|here|the|for (?:lunch|that|maintenance))\\b| \\d+ ?%|-)`,
  `${SYSTEM} (?:down(?! to|-)|(?:is |are |went )?(?:still |now |\\w+ly )?(?:unavailable|unreachable|offline))`,
  "(?:customers|users|everyone)(?: (?:are|is|still|now|currently))* (?:can't|cannot|unable to) (?:log ?in|sign ?in|(?:complete )?check ?out|pay|place orders)",
  "(?:all|every) (?:request|payment|order|login|checkout)s? (?:attempts )?(?:are |is )?(?:failing|timing out)|5\\d\\d(?:s|ing)? (?:on|for) (?:all|every) requests?",
  "(?:nobody|no one|no customers?) can (?:log ?in|sign ?in|check ?out|pay)",
);

export const SECURITY = words(
  "vulnerab(?:le|ility|ilities)|CVE-\\d+-\\d+|CVEs?|XSS|CSRF|SSRF|RCE|exploit(?:s|ed|able)?|breach(?:ed)?|phishing|malware",
  "(?:sql|command|code) injection|cross-site scripting|remote code execution|privilege escalation|auth(?:entication)? bypass",
  "security (?:hole|flaw|issue|bug|incident|patch|fix|advisory|risk)",
  "(?:leaked|exposed|compromised) (?:\\w+ )?(?:credentials?|secrets?|tokens?|keys?|passwords?|accounts?)",
);

export const CRITICAL_WORDS = words("p0|sev[ -]?[01]|severity[ :-]{1,2}(?:[01]|critical)");

export const URGENT_WORDS = words(
  "p1|sev[ -]?2|urgent(?:ly)?|expedited?|asap|as soon as possible|immediately|right away|emergency|(?:high|top|highest)[ -]priority",
  "(?:is|it's|as) critical|time[ -]sensitive",
);

export const RELAXED_WORDS = words(
  "p[34]|low[ -]priority|no (?:rush|hurry)|not urgent|nice[ -]to[ -]have|when(?:ever)? you (?:get|have) (?:a chance|time|a moment)",
);

const FILLER =
  /^(?:to ?do|tbd|tba|wip|n\/?a|none|nothing|misc|test(?:ing)?|untitled|no (?:title|subject|action items?)|action items?|next steps?|(?:see|as|same as) (?:above|below|attached|discussed)|(?:fix|do|check|handle|look (?:at|into)|take care of|work on|follow up on) (?:it|this|that|these|stuff|things)|follow[ -]?up|take a look|have a look|bug|issue|problem|help|question|update|fix|stuff|things)$/i;

/** Whether a title says nothing of its work. */
export function isFiller(title: string): boolean {
  return title.length < 40 && FILLER.test(title.replace(/^[\s\p{P}]+|[\s\p{P}]+$/gu, ""));
}
