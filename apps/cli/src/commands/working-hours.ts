import { type WorkingHours, weekdays } from "@muster/schema";
import { InvalidArgumentError } from "commander";
import { range } from "es-toolkit";
import { api } from "../api.ts";

export const HOURS = ["--hours <span>", "working hours, such as 9-17 or 08:30-16:30", readHours] as const;
export const DAYS = ["--days <list>", "working days, such as mon-fri or mon,tue,thu", readDays] as const;

type Span = Pick<WorkingHours, "start" | "end">;

export function readHours(text: string): Span {
  const [start, end, extra] = text.split(/[-–]/).map((time) => {
    const [, hour, minutes = "00"] = /^(\d\d?)(?::(\d\d))?$/.exec(time.trim()) ?? [];
    return hour && `${hour.padStart(2, "0")}:${minutes}`;
  });
  if (!start || !end || extra) throw new InvalidArgumentError("It must be a span such as 9-17 or 08:30-16:30.");
  return { start, end };
}

/** Monday is 1. A range may run over the weekend, as sun-thu does. */
export function readDays(text: string): number[] {
  return text.split(",").flatMap((part) => {
    const [first = 0, last = first] = part.split(/[-–]/).map(readDay);
    return range(((last - first + 7) % 7) + 1).map((step) => ((first + step - 1) % 7) + 1);
  });
}

function readDay(text: string): number {
  const word = text.trim().toLowerCase();
  const place = weekdays.findIndex(
    (name, at) => word === String(at + 1) || (word.length > 1 && name.toLowerCase().startsWith(word)),
  );
  if (place < 0) throw new InvalidArgumentError(`"${text}" is not a day such as mon.`);
  return place + 1;
}

export function hoursInWords({ start, end, days }: WorkingHours): string {
  return `${start}-${end} on ${days.map((day) => weekdays[day - 1]?.slice(0, 3)).join(",")}`;
}

/** What is not given stays as in `base`. */
export async function hoursFrom(
  { hours, days }: { hours?: Span; days?: number[] },
  base: () => Promise<WorkingHours>,
): Promise<WorkingHours | undefined> {
  return hours || days ? { ...(await base()), ...hours, ...(days && { days }) } : undefined;
}

export async function teamHours(): Promise<WorkingHours> {
  return (await api("settings_show", {})).hours;
}
