import { hash } from "node:crypto";
import {
  type IncomingSignal,
  isZone,
  MusterError,
  messageOf,
  type Provenance,
  type SignalField,
  type StableId,
  signalKinds,
} from "@muster/schema";
import { limits } from "./limits.ts";
import { kindOf, type Synonyms, stateOf, typeOf, urgencyOf } from "./synonyms.ts";
import { readInstant, readTime } from "./times.ts";

/** A signal as a reader finds it: any field may be missing, and times and words are as the source spells them. */
export type Draft = { [Name in SignalField]?: unknown } & { provenance?: Provenance };

export interface Setting {
  zone: string;
  warn(warning: string): void;
}

/** Gives a field's stored value, or undefined to leave it out. */
type Cleaner = (value: unknown, setting: Setting) => unknown;

/** In the order of a signal's keys, which must not change: repeats are found by a hash of its JSON. */
const cleaners = Object.entries({
  source: identifier,
  id: identifier,
  kind,
  title,
  body: (value, { warn }) => body(text(value).trim(), warn),
  at: instant,
  state: word("state", stateOf),
  created: instant,
  author: identifier,
  url: (value) => cut(text(value).trim(), limits.urlChars),
  thread: identifier,
  assignee: identifier,
  due: time,
  urgency: word("urgency", urgencyOf),
  type: (value) => typeOf(text(value)),
  estimate_minutes: minutes,
  labels: names,
  to: names,
  cc: names,
  reviewers: names,
  keys: names,
  links: names,
  blocked_by: names,
  fixes: names,
  closes: names,
  waiting_on: (value) => cut(text(value).trim(), limits.titleChars),
  group: identifier,
  automated: flag,
  private: flag,
  start: time,
  end: time,
  attendees: names,
  declined: names,
  recurrence,
  timezone,
  except: times,
  also: times,
  free: flag,
  out_of_office: flag,
  personal: flag,
  onwards: flag,
} satisfies Record<SignalField, Cleaner>) as [SignalField, Cleaner][];

export const fieldNames = cleaners.map(([name]) => name);

const defaults: Draft = { kind: "note", title: "", body: "", state: "open" };

/** The one way from a draft to a signal that Postgres can store and index. Throws with the field at fault. */
export function finish(draft: Draft, setting: Setting): IncomingSignal {
  const signal: Draft = {};
  const local = draft.timezone ? { ...setting, zone: timezone(draft.timezone) ?? setting.zone } : setting;
  for (const [name, clean] of cleaners) {
    const written = draft[name];
    try {
      const value = written === undefined || written === null || written === "" ? undefined : clean(written, local);
      if (value) signal[name] = value;
      else if (name in defaults) signal[name] = defaults[name];
    } catch (error) {
      throw new MusterError("invalid", `${name}: ${messageOf(error)}`);
    }
  }
  return checked(signal as IncomingSignal);
}

function checked(signal: IncomingSignal): IncomingSignal {
  const { source, id, title, body, kind, start, end } = signal;
  if (!source) throw new MusterError("invalid", "It needs a source.");
  if (!id) throw new MusterError("invalid", "It needs an id.");
  if (!title && !body) throw new MusterError("invalid", "It needs a title or a body.");
  if (kind === "event" && !start) throw new MusterError("invalid", "An event needs a start.");
  if (start && end && end < start && end.length === start.length) {
    throw new MusterError("invalid", "It ends before it starts.");
  }
  return signal;
}

/** Names a thing that has no id by its words, however an editor has spaced or composed them. */
export function digest(words: string): string {
  return shortHash(words.normalize("NFKC").replace(/\s+/g, " ").trim());
}

/** Made fit to store and index, since a record may hold anything where its id should be. */
export function stableId(scheme: string, value: string | undefined, site?: string): StableId | undefined {
  return value ? { id: identifier(`${scheme}:${value}`), ...(site && { site: identifier(site) }) } : undefined;
}

function shortHash(content: string): string {
  return hash("sha256", content).slice(0, 16);
}

export function wellFormed(written: string): string {
  const whole = written.toWellFormed();
  return whole.includes("\0") ? whole.replaceAll("\0", "") : whole;
}

function text(value: unknown): string {
  if (typeof value === "string") return wellFormed(value.includes("\r") ? value.replace(/\r\n?/g, "\n") : value);
  if (typeof value === "number") return String(value);
  throw new MusterError("invalid", "must be text.");
}

function cut(whole: string, length: number): string {
  return whole.length <= length ? whole : `${whole.slice(0, length - 1).toWellFormed()}…`;
}

function title(value: unknown): string {
  const line = text(value).replace(/[\n\t]+/g, " ");
  return cut(line.trim(), limits.titleChars);
}

function body(whole: string, warn: Setting["warn"]): string {
  if (whole.length > limits.bodyChars) warn(`The body was cut at ${limits.bodyChars} characters.`);
  return cut(whole, limits.bodyChars);
}

/** A long one ends in a digest of the whole, so that two stay distinct and references to either still match. */
function identifier(value: unknown): string {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new MusterError("invalid", "is a number too large to read exactly. Put it in quotes.");
  }
  const whole = text(value).trim();
  return whole.length <= limits.idChars ? whole : `${cut(whole, limits.idChars - 16)}${shortHash(whole)}`;
}

function items(value: unknown, most: number, { warn }: Setting): unknown[] {
  const all: unknown[] = Array.isArray(value) ? value : text(value).split(/[,;]/);
  if (all.length > most) warn(`A list of ${all.length} was cut at ${most}.`);
  return all.slice(0, most).filter((item) => item !== undefined && item !== null);
}

function names(value: unknown, setting: Setting): string[] | undefined {
  const distinct = new Set(items(value, limits.listItems, setting).map(identifier));
  distinct.delete("");
  return distinct.size > 0 ? [...distinct] : undefined;
}

function time(value: unknown, { zone }: Setting): string {
  return readTime(text(value), zone);
}

function instant(value: unknown, { zone }: Setting): string {
  return readInstant(text(value), zone);
}

function times(value: unknown, setting: Setting): string[] | undefined {
  const distinct = new Set(items(value, limits.dateListItems, setting).map((item) => time(item, setting)));
  return distinct.size > 0 ? [...distinct].sort() : undefined;
}

function kind(value: unknown): string {
  const known = kindOf(text(value));
  if (!known) throw new MusterError("invalid", `"${cut(text(value), 50)}" is none of ${signalKinds.join(", ")}.`);
  return known;
}

function word(field: SignalField, lookUp: Synonyms<string>): Cleaner {
  return (value, { warn }) => {
    const known = lookUp(text(value));
    if (!known) warn(`The ${field} "${cut(text(value), 50)}" is not known, and was left out.`);
    return known;
  };
}

export function flag(value: unknown): boolean {
  if (/^(true|yes|1)$/i.test(String(value))) return true;
  if (/^(false|no|0)$/i.test(String(value))) return false;
  throw new MusterError("invalid", "must be true or false.");
}

function minutes(value: unknown): number {
  const number = Math.ceil(Number(text(value)));
  if (!(number >= 0 && number <= 1_000_000)) throw new MusterError("invalid", "must be from 0 to 1,000,000.");
  return number;
}

const namedRules: Record<string, string> = {
  DAILY: "FREQ=DAILY",
  WEEKDAYS: "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
  WEEKLY: "FREQ=WEEKLY",
  BIWEEKLY: "FREQ=WEEKLY;INTERVAL=2",
  MONTHLY: "FREQ=MONTHLY",
  YEARLY: "FREQ=YEARLY",
};

function recurrence(value: unknown): string | undefined {
  const written = text(value)
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, "");
  if (written === "NONE") return undefined;
  const rule = namedRules[written] ?? written;
  if (rule.length <= limits.urlChars && /(^|;)FREQ=(SECOND|MINUTE|HOUR|DAI|WEEK|MONTH|YEAR)LY(;|$)/.test(rule))
    return rule;
  throw new MusterError("invalid", "is not a rule such as FREQ=WEEKLY;BYDAY=MO.");
}

function timezone(value: unknown): string | undefined {
  const zone = text(value).trim();
  if (!zone || isZone(zone)) return zone || undefined;
  throw new MusterError("invalid", `"${cut(zone, 50)}" is not a time zone such as Europe/Berlin.`);
}
