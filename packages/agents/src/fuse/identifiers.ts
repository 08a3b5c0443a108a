import { uniq } from "es-toolkit";

/** Words of one sort that exclude each other: a fault on one is not the fault on another. `a=b` reads a as b. */
const ALTERNATIVES: Record<string, string> = {
  environment: "production prod=production staging sandbox",
  platform: "ios iphone=ios ipad=ios android windows macos mac=macos linux",
  browser: "safari chrome firefox",
  region: "eu europe=eu european=eu emea=eu apac asia=apac us-east us-west us-central",
  format: "csv pdf xlsx excel=xlsx json xml",
  month: "january february march april june july august september october november december",
};

const ALTERNATIVE = new Map(
  Object.entries(ALTERNATIVES).flatMap(([sort, list]) =>
    list.split(" ").map((entry) => [entry.split("=")[0], `${sort}=${entry.split("=").at(-1)}`]),
  ),
);
const ALTERNATIVE_WORD = new RegExp(String.raw`\b(?:${[...ALTERNATIVE.keys()].join("|")})\b`, "g");

/** A number, with the word that it is part of or follows: `db-1`, `invoice 4411`, `v3.2`. A measure such as `40 ms` is no identifier. */
const NUMBER =
  /\d(?<=(?<![\w.-])(?<sort>[a-z][a-z_-]{0,30}?)(?<gap>[-_@]?| #?|#)\d)(?:\d|[.-]\d){0,20}(?![\w%:/]|[.,-]\d| (?:%|ms|sec|min|hour|day|week|time|[kmgt]b|am\b|pm\b|percent))/g;
/** Words after which a number counts or measures, and names nothing. */
const COUNTING =
  /^(?:p|sev|x|http|status|code|cvss|score|due|until|error|at|to|of|in|on|by|for|from|with|is|are|was|were|has|have|had|a|an|the|and|or|about|over|under|above|below|around|than|last|next|first|since|after|only|all|now|(?:return|take|get|show|use|hold|need|give|throw|answer|hit|say)s?|\w+(?:ing|ed))$/;

/** A long number names something whatever word it follows, unless it is a year, a round figure or a count. */
const SERIAL = /(?<![\w.,:/-])(?!(?:19|20)\d\d\b)\d{4,20}(?<!00)(?![\w%:/]|[.,-]\d| [a-z]{1,30}s\b)/g;

const HOST = /\.(?<=(?<![\w@./-])([a-z\d-]{1,63})\.)(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,20}\b/g;
/** A capitalised word in the middle of a sentence. */
const PROPER_NAME = /(?<=(?<!\S)\p{Ll}+,? (?:a |the )?)(?:\p{Lu}\p{Ll}+\b ?){1,3}/gu;

export function properNamesIn(text: string): string {
  return text.match(PROPER_NAME)?.join(" ") ?? "";
}

function numberedIn(text: string): string[] {
  return [...text.matchAll(NUMBER)].flatMap(({ 0: value, groups: { sort = "", gap = "" } = {} }) => {
    const isVersion = value.includes(".") && (sort === "to" || !COUNTING.test(sort) || /\..*\./.test(value));
    if (isVersion || sort === "v") return `version=${value}`;
    return COUNTING.test(sort) && gap !== "-" ? [] : `${sort}=${value.replace(/^0+(?=\d)/, "")}`;
  });
}

function identifiersOf(written: string): string[] {
  const text = written.toLowerCase();
  return [
    ...[...text.matchAll(HOST)].map(({ 0: rest, 1: first }) => `host=${first}${rest}`),
    ...numberedIn(text),
    ...(text.match(ALTERNATIVE_WORD) ?? []).flatMap((word) => ALTERNATIVE.get(word) ?? []),
  ];
}

function sortOf(identifier: string): string {
  return identifier.slice(0, identifier.indexOf("="));
}

/** The title takes precedence: "fails on db-1" is about db-1, even if its body says that db-2 is fine. */
export function identifiersIn(title: string, opening: string): string[] {
  const titled = [...identifiersOf(title), ...(title.match(SERIAL) ?? []).map((digits) => `serial=${digits}`)];
  const sorts = titled.map(sortOf);
  return uniq([...titled, ...identifiersOf(opening).filter((identifier) => !sorts.includes(sortOf(identifier)))]);
}

/** Both name something of one sort, and never the same one. */
export function identifiersConflict(ours: string[], theirs: string[]): boolean {
  const agreed = ours.filter((identifier) => theirs.includes(identifier)).map(sortOf);
  const theirSorts = theirs.map(sortOf);
  return ours.map(sortOf).some((sort) => theirSorts.includes(sort) && !agreed.includes(sort));
}
