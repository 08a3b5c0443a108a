import { oneOf, phrases } from "../language/pattern.ts";

export const SERVER_ERRORS = phrases(
  "5xx|50[0234] (?:errors?|responses)|50[234]s|(?:http|status|error|returns?|returning|throwing|getting)(?: an?)? 50[0234]s?(?! (?:ms|rows|items|results|records))",
  "internal server errors?|bad gateway|gateway time-?outs?",
);

export const LIVE_SYSTEM = phrases(
  "prod|production(?![ -](?:ready|grade|quality|code))|staging(?! (?:dir\\w*|area|folder|files?))",
);

const PEOPLE = oneOf("customers?|users?|tenants?|merchants?|subscribers|shoppers");

export const USERS_AFFECTED = phrases(
  `${PEOPLE}(?: (?:are|is|were|was|have|has|been|still|now|keep)){0,3} ${oneOf(
    "affected|impacted|unable|cannot|can't|locked out|complain\\w*|report(?:ed|ing|s? that)|seeing|getting|experienc(?:ed|ing)",
    "charged|losing|blocked|waiting|escalat\\w+",
  )}`,
  `(?:affect|impact|hit|block)(?:s|ed|ing|ting)? (?:[\\w,%~]+ ){0,3}${PEOPLE}`,
  `(?:reported by|complaints? from|(?:fail\\w*|broken|down|slow|errors?|crash\\w*) for) (?:[\\w%]+ ){0,3}${PEOPLE}`,
  "customers (?:report|see|get)|users report|customer[ -](?:facing|impact\\w*|escalations?|complaints?|reports?)",
  "(?:enterprise|paying|key|vip|major) (?:customers?|clients?)|sla (?:breach\\w*|violation)",
);

/** When one of these fails, users are affected whether or not the report says so. */
export const USER_JOURNEY = phrases("log ?ins?|sign[ -]?(?:in|up)s?|(?<!git )checkout|payments?");
export const FAILING = phrases("fail(?:s|ing|ures?)|broken|crash\\w*|down|errors?|not working|unable to|cannot|can't");

/** What can be held up. Threads, sockets and pop-ups are blocked too, but no one waits for them. */
const OTHERS = oneOf(
  "us|me|everyone|everybody|others|teams?|qa|work|tasks|tickets|prs?|pull requests|merges|progress|development|testing",
  "releases?|launch|deploy(?:s|ments?)?|rollout|go-live|migration|sprint|onboarding",
);

export const BLOCKS_OTHERS = phrases(
  `(?:blocks|blocking|holding up|holds up) (?:(?:(?:the|our|all|other|my|any|\\w+'s) (?:[\\w.-]+ ){0,2}|\\w+ )?${OTHERS}|#\\d+|(?-i:[A-Z]{2,10})-\\d+)`,
  "(?:release|launch|deploy(?:ment)?|ship)[ -]block(?:er|ing)|(?:is|it's) a (?:hard )?blocker|blocker for|^blocker(?=[:\\]])",
  "blocked (?:on|by|until) (?:this|it)(?=[.,!]|$| is\\b)",
);

export const STUCK = phrases(
  "stuck|stalled|expired|(?:missing|invalid|revoked|need|needs|waiting (?:for|on)|blocked (?:on|by)) (?:\\S+ ){0,3}credentials",
  "credentials (?:are )?(?:missing|invalid|revoked|pending|needed)",
);

export const ROUTINE_REPORTING = phrases(
  "(?:daily|weekly|monthly|quarterly|status|sprint|progress|stand-?up) (?:\\w+ )?(?:reports?|updates?|summary|digest|notes|recap)",
  "time ?sheets?|newsletter|meeting (?:notes|minutes)",
);
