import { atWallTime, type Due, isWholeDay, MINUTE, MusterError, toInstant } from "@muster/schema";

/** How a file writes a date such as 01/02/2027. */
export type DayOrder = "dmy" | "mdy";

const ISO =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;
const EPOCH = /^\d{9,13}(\.\d+)?$/;
const CLOCK = /(?:T|\bat )?(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?=\s?[ap]\.?m\b))\s?(?:([ap])\.?m\b\.?)?/i;
const OFFSET = /^(?:Z|UTC?|GMT)?\s?(?:([+-])(\d{1,2}):?(\d\d)?)?$/i;
const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*/i;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const LONGEST_SPELLING = 100;

/** A date stays a date, and anything with a time of day becomes an instant. Without an offset it is in `zone`. */
export function readTime(written: string, zone: string, order?: DayOrder): Due {
  const text = written.trim();
  if (EPOCH.test(text)) return toInstant(Number(text) * (Number(text) < 1e11 ? 1000 : 1));
  const iso = ISO.exec(text) ?? ISO.exec(respell(text, order));
  const time = iso && fromIso(iso, zone);
  if (time) return time;
  throw new MusterError("invalid", `"${text.slice(0, LONGEST_SPELLING)}" is not a date. Write it as YYYY-MM-DD.`);
}

/** As `readTime`, but a date counts from its beginning. */
export function readInstant(written: string, zone: string): string {
  const time = readTime(written, zone);
  return isWholeDay(time) ? atWallTime(time, zone) : time;
}

/** The order that the dates in a text prove, as 25/01/2027 does. */
export function dayOrderOf(dates: Iterable<string>): DayOrder | undefined {
  const proven = new Set<DayOrder>();
  for (const date of dates) {
    const [, first, second] = /^\s*(\d{1,2})[/-](\d{1,2})[/-]\d{2,4}\b/.exec(date) ?? [];
    if (Number(first) > 12) proven.add("dmy");
    if (Number(second) > 12) proven.add("mdy");
  }
  return proven.size === 1 ? [...proven][0] : undefined;
}

function fromIso(parts: RegExpExecArray, zone: string): Due | undefined {
  const [, year, month, day, hour, minute = "00", second = "00", fraction = "", offset] = parts;
  const date = `${year}-${month}-${day}`;
  const wall = `${date}T${hour ?? "00"}:${minute}:${second}.${fraction.padEnd(3, "0").slice(0, 3)}`;
  const asUtc = Date.parse(`${wall}Z`);
  // Date.parse rolls 30 February over into March.
  if (new Date(asUtc).getUTCDate() !== Number(day) || Number(year) < 1000 || year === "9999") return undefined;
  if (hour === undefined) return date;
  if (offset === undefined) return atWallTime(wall, zone);
  const minutes = offsetMinutes(offset);
  return minutes === 0 ? `${wall}Z` : toInstant(asUtc - minutes * MINUTE);
}

function offsetMinutes(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = OFFSET.exec(offset) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

/** Turns the spellings of trackers and spreadsheets into ISO 8601, or into nothing. */
function respell(text: string, order?: DayOrder): string {
  if (text.length > LONGEST_SPELLING) return "";
  const clock = CLOCK.exec(text);
  const date = respellDate(text.slice(0, clock?.index), order);
  if (!clock) return date;
  const [whole, hours, minutes = "00", seconds = "00", fraction = "0", half] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const rest = text.slice(clock.index + whole.length).replace(/\(.*\)$/, "");
  const offset = OFFSET.exec(rest.trim());
  if (!offset) return "";
  const zone = offset[1] ? `${offset[1]}${twoDigits(offset[2])}:${offset[3] ?? "00"}` : offset[0] && "Z";
  return `${date}T${twoDigits(hour)}:${minutes}:${seconds}.${fraction}${zone}`;
}

function respellDate(text: string, order?: DayOrder): string {
  const tokens =
    text
      .replace(WEEKDAY, "")
      .replace(/(?<=\d)(st|nd|rd|th)\b/gi, "")
      .match(/\d+|\p{L}+/gu) ?? [];
  if (tokens.length !== 3) return "";
  const [first = "", second = "", third = ""] = tokens;
  if (/^\d{4}$/.test(first)) return isoDate(first, second, third);
  if (/^\D/.test(first)) return isoDate(third, first, second);
  if (/^\D/.test(second) || first === second || text.includes(".")) return isoDate(third, second, first);
  const known = dayOrderOf([`${first}/${second}/${third}`]) ?? order;
  if (known) return known === "dmy" ? isoDate(third, second, first) : isoDate(third, first, second);
  throw new MusterError("invalid", `"${text.trim()}" could be day first or month first. Write it as YYYY-MM-DD.`);
}

function isoDate(year: string, month: string, day: string): string {
  const monthNumber = /^\d/.test(month) ? month : MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  const century = year.length === 2 ? (Number(year) < 70 ? "20" : "19") : "";
  return `${century}${year}-${twoDigits(monthNumber)}-${twoDigits(day)}`;
}

function twoDigits(number: string | number | undefined): string {
  return String(number).padStart(2, "0");
}
