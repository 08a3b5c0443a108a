import { atWallTime, type Due, type Instant, toInstant } from "@muster/schema";
import type { ParsedComponents } from "chrono-node";
import { casual, GB } from "chrono-node/en";
import { uniq } from "es-toolkit";
import { Temporal } from "temporal-polyfill";
import { oneOf } from "../language/pattern.ts";

const WEEKDAY = "(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs?)?|fri)";
const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const ORDINAL = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = oneOf(
  "\\d{4}-\\d\\d-\\d\\d",
  `${oneOf(`${MONTH}\\.? ${ORDINAL}`, `${ORDINAL} (?:of )?${MONTH}`)}(?:,? \\d{4})?`,
  "\\d{1,2}/\\d{1,2}/\\d{2,4}",
);
const TIME = "(?:\\d{1,2}(?::\\d\\d)? ?[ap]m|\\d{1,2}:\\d\\d|noon)(?: (?:utc|gmt|[ecmp][sd]?t|ces?t|ist|bst))?";
const DAY_END = "(?:eod|cob|(?:the )?(?:end of (?:the )?day|close of business))";
const PERIOD_END = "(?:eow|eom|month[ -]end|(?:the )?end of (?:the |this |next )?(?:week|month))";
const NEAR_DAY = oneOf(
  "(?:the )?day after tomorrow",
  "(?:today|tonight|tomorrow|tmrw)(?: (?:morning|afternoon|evening|night))?",
  "this (?:morning|afternoon|evening|week)|next week",
  `(?:this|next) ${WEEKDAY}`,
);
const NAMED_DAY = oneOf(
  `(?:${WEEKDAY},? )?${DATE}`,
  `${WEEKDAY}(?: (?:morning|afternoon|evening|night))?(?: next week)?`,
);
const COUNT = "(?:\\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|a couple(?: of)?)";
const AT_TIME = `(?:,? (?:at |by )?(?:${TIME}|${DAY_END}))?`;
const BY = "(?:due(?: by| on|:)?|deadline(?: is|:)?|by|before|no later than)";

/** A time by which work is wanted, but not one that merely describes: "Friday's deploy", "since Monday". */
const DEADLINE = new RegExp(
  `(?<!\\b(?:since|from|last|until|till|after|of|about|every|the|earlier) )\\b${oneOf(
    `(?:${BY} |at )?(?:${TIME}|${DAY_END}) (?:on )?(?:${NEAR_DAY}|${NAMED_DAY})`,
    `(?:${BY} |for |later |first thing |early |sometime )?${NEAR_DAY}${AT_TIME}`,
    `(?:${BY}|on|for) ${NAMED_DAY}${AT_TIME}`,
    `${WEEKDAY}(?=[.!?]?$)`,
    `${BY} (?:${TIME}|\\d{1,2}/\\d{1,2}|the \\d{1,2}(?:st|nd|rd|th))`,
    `(?:${BY} |at )?(?:${DAY_END}|${PERIOD_END})`,
    `(?:within|in) (?:the next )?(?:${COUNT} (?:business |working )?(?:hours?|days?|weeks?)|\\d{1,3} ?h(?:rs?)?)`,
  )}(?!['\\w-])`,
  "i",
);

/** In "find out why the job that ran on Monday failed", the day belongs to the story. */
const PAST =
  /\b(?:was|were|did|had|ran|sent|went|broke|saw|got|made|wrote|that \w+s|(?!need)\w{3,}ed)\b(?! by)(?: [\w'-]+){0,2} $/i;

const IDIOMS: [RegExp, string][] = [
  [/(?:the )?end of next week|(?<!day )next week/i, "Friday next week"],
  [/eow|(?:the )?end of (?:the |this )?week|this week/i, "Friday"],
  [new RegExp(`${DAY_END}(?= \\w)|(?<=day|tomorrow|\\d),? (?:at |by )?${DAY_END}`, "i"), ""],
  [new RegExp(DAY_END, "i"), "today"],
  [/this (?:morning|afternoon|evening)|tonight/i, "today"],
  [/ (?:morning|afternoon|evening|night)/i, ""],
  [/tmrw/i, "tomorrow"],
  [/(?:the )?day after tomorrow/i, "in 2 days"],
  [/a couple(?: of)?/i, "2"],
];

/** The words in `text` that set a deadline. */
export function deadlineIn(text: string): string | undefined {
  const match = DEADLINE.exec(text);
  if (!match) return undefined;
  const isStory = !/^(?:by|before|due)|tomorrow|next/i.test(match[0]) && PAST.test(text.slice(0, match.index));
  return isStory ? undefined : match[0];
}

const DEADLINES = new RegExp(DEADLINE, "gi");
const MOST_DEADLINES = 100;

export function deadlinesIn(text: string): string[] {
  return uniq(text.match(DEADLINES) ?? []).slice(0, MOST_DEADLINES);
}

/** What a deadline means to someone who reads it at `said` in `zone`. */
export function resolveDeadline(deadline: string, said: Instant, zone: string): Due | undefined {
  const local = Temporal.Instant.fromEpochMilliseconds(Date.parse(said)).toZonedDateTimeISO(zone);
  const inMonth = dayOfMonth(deadline, local);
  if (inMonth) return inMonth.toString();
  const phrase = IDIOMS.reduce((text, [idiom, meaning]) => text.replace(idiom, meaning), deadline);
  const reference = { instant: new Date(said), timezone: local.offsetNanoseconds / 60e9 };
  // A date with no year is the nearest one, so that one just missed is overdue and not eleven months off.
  // "5/1" is in May in the Americas, and in January elsewhere.
  const parser = phrase.includes("/") && !/^(?:America|US)\/|^UTC$/.test(zone) ? GB : casual;
  const start = parser.parse(phrase, reference, { forwardDate: !HAS_DATE.test(phrase) })[0]?.start;
  if (!start) return undefined;
  if (!start.isCertain("hour")) return wallTime(start).slice(0, 10);
  return start.isCertain("timezoneOffset") ? start.date().toISOString() : atWallTime(wallTime(start), zone);
}

const HAS_DATE = new RegExp(`${DATE}|\\d/\\d`, "i");

/** "The 15th" and "end of month", which chrono does not read. */
function dayOfMonth(deadline: string, now: Temporal.ZonedDateTime): Temporal.PlainDate | undefined {
  const [, ordinal, monthEnd] = /the (\d\d?)(?:st|nd|rd|th)$|(eom|month|month.end)$/i.exec(deadline) ?? [];
  const day = monthEnd ? 31 : Number(ordinal);
  if (!day) return undefined;
  const months = /next/i.test(deadline) || day < now.day ? 1 : 0;
  return now.toPlainDate().add({ months }).with({ day });
}

function wallTime(parts: ParsedComponents): string {
  const units = ["year", "month", "day", "hour", "minute"] as const;
  const [year, month, day, hour, minute] = units.map((unit) => parts.get(unit));
  return toInstant(Date.UTC(year ?? 0, (month ?? 1) - 1, day ?? 1, hour ?? 0, minute ?? 0)).slice(0, 16);
}
