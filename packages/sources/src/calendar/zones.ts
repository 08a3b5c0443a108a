import { addDays, atWallTime, isZone } from "@muster/schema";
import { memoize, range } from "es-toolkit";
import ICAL from "ical.js";
import { findIana, WINDOWS_TO_IANA_MAP } from "windows-iana";
import type { Setting } from "../draft.ts";
import { fold } from "../synonyms.ts";
import { components, Properties } from "./properties.ts";

/** Gives the IANA zone for a calendar's name of one, as it is in some year. */
export type ZoneFinder = (name: string, year: string) => string;

/** Working a zone out from its rules takes milliseconds, and no real file needs it often. */
const MOST_DEFINITIONS = 20;
const PLAIN_RULE =
  /^RRULE:FREQ=YEARLY(;(INTERVAL=1|WKST=\w\w|UNTIL=\w+|BYMONTH=(1[0-2]|[1-9])|BYDAY=(-1|\+?[1-5])[A-Z]{2}))+\r?$/;

export function zoneFinder(calendar: string, setting: Setting): ZoneFinder {
  const definitions = new Map<string, string>();
  for (const { start, end } of components(calendar, "VTIMEZONE")) {
    const definition = calendar.slice(start, end);
    definitions.set(new Properties(definition).text("TZID"), definition);
  }
  const named = memoize(byName);
  const defined = new Map<string, string | undefined>();
  const described = memoize(byDescription);
  return (name, year) => {
    const definition = definitions.get(name);
    if (!named(name) && definition && !defined.has(name + year) && defined.size < MOST_DEFINITIONS) {
      defined.set(name + year, byRules(definition, year, [described(name) ?? setting.zone]));
    }
    const zone = named(name) ?? defined.get(name + year) ?? described(name);
    if (zone) return zone;
    const guess =
      offsetIn(name) ?? [...definitions.keys()].map(named).find((other) => other && other !== "UTC") ?? setting.zone;
    setting.warn(`The file does not define the time zone "${name}". Muster had to guess, and took ${guess}.`);
    return guess;
  };
}

/** An IANA name, also behind a vendor's prefix, or a Windows name. */
function byName(name: string): string | undefined {
  const segments = name.split("/");
  const iana = [name, segments.slice(-3).join("/"), segments.slice(-2).join("/"), segments.at(-1) ?? ""];
  return (
    iana.find((zone) => /^(UTC|GMT|[A-Za-z]+\/[\w/+-]+)$/i.test(zone) && isZone(zone)) ??
    findIana(name.replace(/ \d$/, ""), "001")[0]
  );
}

/** Outlook's labels, such as "(UTC+01:00) Amsterdam, Berlin" and "Eastern Time (US & Canada)". */
function byDescription(name: string): string | undefined {
  const label = name.slice(0, 200).replace(/^\([^)]*\) */, "");
  const cities = label.split(",").map(fold);
  const [windows] = findIana(label.replace(/ (Standard |Daylight )?Time\b.*/, " Standard Time"), "001");
  const inCity = Intl.supportedValuesOf("timeZone").find((zone) => cities.includes(fold(zone.split("/").at(-1) ?? "")));
  return windows ?? inCity ?? (isZone(name) ? name : undefined);
}

function offsetIn(name: string): string | undefined {
  const [, sign, hours = "", minutes = "00"] = /(?:GMT|UTC) ?([+-])(1[0-4]|0?\d)[:.]?([0-5]\d)?\b/.exec(name) ?? [];
  return sign && `${sign}${hours.padStart(2, "0")}:${minutes}`;
}

/** The zone whose clocks agree with a VTIMEZONE's in every week of that year. */
function byRules(definition: string, year: string, likely: string[]): string | undefined {
  const rules = definition.match(/^RRULE.*/gim) ?? [];
  if (rules.length > 50 || !rules.every((rule) => PLAIN_RULE.test(rule))) return undefined;
  const zone = new ICAL.Timezone(ICAL.Component.fromString(definition));
  const noons = range(0, 365, 7).map((day) => {
    const wall = `${addDays(`${year}-01-01`, day)}T12:00:00`;
    return { wall, instant: Date.parse(`${wall}Z`) - zone.utcOffset(ICAL.Time.fromDateTimeString(wall)) * 1000 };
  });
  const usual = WINDOWS_TO_IANA_MAP.filter(({ territory }) => territory === "001").map(({ iana }) => iana[0]);
  return [...likely, ...usual].find(
    (other) => isZone(other) && noons.every(({ wall, instant }) => Date.parse(atWallTime(wall, other)) === instant),
  );
}
