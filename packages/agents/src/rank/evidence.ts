import type { Audit, Due, Instant, TaskDocument, TeamSettings } from "@muster/schema";
import { addDays, atWallTime, DAY, localDate } from "@muster/schema";
import { memoize, once } from "es-toolkit";
import { affirms, oneOf, phrases } from "../language/pattern.ts";
import { outageIn, outagesStatedIn } from "../outage/outage.ts";
import { withoutMiddle } from "../task-text.ts";
import { type Harm, harmOf } from "./harms.ts";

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

const BLOCKS_OTHERS = phrases(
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

export interface RankContext {
  readonly now: Instant;
  readonly settings: TeamSettings;
}

/** All that the factors and the adjustments judge by. */
export interface Evidence {
  task: TaskDocument;
  audit: Audit;
  /** The title, the labels, and as much of the text as is read. */
  text: string;
  /** The costliest to work out, and not needed for most tasks that have a priority. */
  harm: () => Harm;
  deadline: Deadline | null;
  keyCustomer: string | null;
  isOutage: boolean;
  saysItBlocks: boolean;
}

interface Lookups {
  deadlineOf: (due: Due) => Deadline;
  keyCustomerIn: (text: string) => string | null;
}

/** Further down, a long report mentions every kind of harm in passing. */
const CHARACTERS_WEIGHED = 1000;

const lookupsByContext = new WeakMap<RankContext, Lookups>();

export function gatherEvidence(task: TaskDocument, audit: Audit, context: RankContext): Evidence {
  const { deadlineOf, keyCustomerIn } = lookupsFor(context);
  const heading = [task.title, ...task.labels].join("\n");
  const text = `${heading}\n${withoutMiddle(task.text)}`;
  return {
    task,
    audit,
    text,
    harm: once(() => harmOf(heading, task.text.slice(0, CHARACTERS_WEIGHED))),
    deadline: task.due === null ? null : deadlineOf(task.due),
    keyCustomer: keyCustomerIn(text),
    isOutage: outageIn(task.title) === "live" || outagesStatedIn(text).length > 0,
    saysItBlocks: affirms(text, BLOCKS_OTHERS),
  };
}

function lookupsFor(context: RankContext): Lookups {
  const lookups = lookupsByContext.get(context) ?? {
    deadlineOf: deadlinesAt(context.now, context.settings.zone),
    keyCustomerIn: nameFinder(context.settings.key_customers),
  };
  lookupsByContext.set(context, lookups);
  return lookups;
}

/** Finds a whole name in any case. A name in a script without spaces needs none around it. */
function nameFinder(names: string[]): (text: string) => string | null {
  if (names.length === 0) return () => null;
  const letter = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
  const spelled = new Map(names.map((name) => [name.toLowerCase(), name]));
  const pattern = new RegExp(`(?<!${letter})(?:${[...spelled.keys()].map(RegExp.escape).join("|")})(?!${letter})`, "u");
  return (text) => spelled.get(pattern.exec(text.toLowerCase())?.[0] ?? "") ?? null;
}

/** The numbers of days left at which a deadline's score or reason changes. */
const STEPS = [7, 1, 0, -1, -7];

interface Deadline {
  /** Calendar days in the team's zone: 0 today, negative when overdue. */
  days: number;
  changes_at: Instant | null;
}

/** Zone arithmetic is slow, so it is done once for each distinct due time. */
function deadlinesAt(now: Instant, zone: string): (due: Due) => Deadline {
  const today = Date.parse(localDate(now, zone));
  return memoize((due: Due): Deadline => {
    const date = localDate(due, zone);
    const days = (Date.parse(date) - today) / DAY;
    const next = STEPS.find((step) => step < days);
    return { days, changes_at: next === undefined ? null : atWallTime(addDays(date, -next), zone) };
  });
}
