import { addDays, atWallTime, DAY, type Due, type Instant, localDate } from "@muster/schema";
import { memoize } from "es-toolkit";

/** The numbers of days left at which a deadline's score or reason changes. */
const STEPS = [7, 1, 0, -1, -7];

export interface Deadline {
  /** Calendar days in the team's zone: 0 today, negative when overdue. */
  days: number;
  changes_at: Instant | null;
}

/** Zone arithmetic is slow, so it is done once for each distinct due time. */
export function deadlinesAt(now: Instant, zone: string): (due: Due) => Deadline {
  const today = Date.parse(localDate(now, zone));
  return memoize((due: Due): Deadline => {
    const date = localDate(due, zone);
    const days = (Date.parse(date) - today) / DAY;
    const next = STEPS.find((step) => step < days);
    return { days, changes_at: next === undefined ? null : atWallTime(addDays(date, -next), zone) };
  });
}
