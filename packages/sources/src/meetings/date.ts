import { attempt } from "es-toolkit";
import { readTime } from "../times.ts";

const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\.?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `(?<!\\d)(?:20\\d\\d[-_./]\\d\\d[-_./]\\d\\d|\\d\\d?[./]\\d\\d?[./]20\\d\\d|(?:${DAY} ${MONTH}|${MONTH} ${DAY}),? 20\\d\\d)(?!\\d)`,
  "i",
);
/** Zoom and Teams stamp a recording's name: GMT20270104-100000, 20270104_100000. */
const STAMP = /(GMT)?(20\d{6})[-_](\d{6})(?!\d)/;

/** The first date, in a title or a file's name, that can be read one way only. */
export function dateIn(text: string, zone: string): string | undefined {
  const [, utc, day, time] = STAMP.exec(text) ?? [];
  const written = day ? `${day}T${time}${utc ? "Z" : ""}` : DATE.exec(text)?.[0];
  return attempt(() => written && readTime(written, zone))[1] ?? undefined;
}
