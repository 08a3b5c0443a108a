import { MusterError, type WorkingHours } from "@muster/schema";
import { api } from "../api.ts";

export const HOURS = ["--hours <span>", "working hours, such as 08:30-16:30"] as const;
export const DAYS = ["--days <list>", "working days, such as 1,2,3,4 (1 is Monday)"] as const;

/** What is not given stays as in `base`. */
export async function hoursFrom(
  { hours, days }: { hours?: string; days?: string },
  base: () => Promise<WorkingHours>,
): Promise<WorkingHours | undefined> {
  if (!hours && !days) return undefined;
  const before = await base();
  const [start, end] = hours?.split("-").map((time) => time.trim().padStart(5, "0")) ?? [before.start, before.end];
  if (!start || !end) throw new MusterError("invalid", `"${hours}" is not a span such as 08:30-16:30.`);
  return { start, end, days: days?.split(",").map(Number) ?? before.days };
}

export async function teamHours(): Promise<WorkingHours> {
  return (await api("settings_show", {})).hours;
}
