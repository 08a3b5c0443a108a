import { after, DAY, HOUR, type Instant, MINUTE, readInstant } from "@muster/schema";
import { loadTeam } from "../members/team.ts";
import type { Context } from "../store/context.ts";

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

export interface Clock {
  now: Instant;
  zone: string;
}

export async function teamClock(context: Context): Promise<Clock> {
  return { now: context.now, zone: (await loadTeam(context)).settings.zone };
}

/** The instant that a `timeOrSpan` means. */
export function readTime(text: string, { now, zone }: Clock, direction: "forward" | "back" = "forward"): Instant {
  const unit = UNITS[text.slice(-1)];
  if (!unit) return readInstant(text, zone, "time");
  return after(now, Number.parseInt(text, 10) * unit * (direction === "back" ? -1 : 1));
}
