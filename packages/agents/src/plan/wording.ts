import { type Due, isWholeDay, MINUTE } from "@muster/schema";
import { memoize } from "es-toolkit";
import { type Minute, toMinute } from "./block.ts";

const NAMED = 3;
const dates = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", weekday: "short", day: "numeric", month: "short" });
const clocks = memoize((timeZone: string) => new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" }));
const moments = memoize(
  (timeZone: string) =>
    new Intl.DateTimeFormat("en-GB", {
      timeZone,
      weekday: "short",
      day: "numeric",
      month: "short",
      hour: "2-digit",
      minute: "2-digit",
    }),
);

export function clockTime(minute: Minute, zone: string): string {
  return clocks(zone).format(minute * MINUTE);
}

export function dayOrMoment(time: Due, zone: string): string {
  return isWholeDay(time) ? dates.format(new Date(time)) : moments(zone).format(toMinute(time) * MINUTE);
}

export function duration(minutes: number): string {
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  return [hours > 0 && `${hours} h`, rest > 0 && `${rest} min`].filter(Boolean).join(" ");
}

/** "MU-1, MU-2, MU-3 and 4 more" */
export function listed(names: string[]): string {
  const parts = names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names;
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts.join("");
}
