import type { Plan, Slot } from "@muster/schema";
import { sumBy } from "es-toolkit";
import type { ReactNode } from "react";
import { useRead } from "../api/read.ts";
import { dateIn, hoursAndMinutes, today } from "../kit/words.ts";
import { hrefWith } from "../shell/route.ts";
import { type DayGrid, minutesBetween, minutesOf } from "./day-grid.ts";

export function minutesFor(type: Slot["type"], { slots }: Plan): number {
  return sumBy(slots, (slot) => (slot.type === type ? minutesOf(slot) : 0));
}

/** Each working day, and how full it is. */
export function Week({ plan: { date, member }, grid }: { plan: Plan; grid: DayGrid }): ReactNode {
  const days = useRead("plan_week", { date, member }, { steady: true }).data?.days ?? [];
  const widthOf = (minutes: number): string => `${(minutes / minutesBetween(grid.start, grid.end)) * 100}%`;
  return (
    <nav className="week" aria-label="Week">
      {days.map((day) => {
        const [work, meetings] = [minutesFor("task", day), minutesFor("meeting", day)];
        return (
          <a key={day.date} href={hrefWith({ date: day.date })} aria-current={day.date === date ? "date" : undefined}>
            <span className="line">
              <b className={day.date === today() ? "fill accent" : "fill"}>
                {dateIn("weekday", day.date)} {Number(day.date.slice(8))}
              </b>
              <span className={day.load === "overloaded" ? "red small" : "muted small"}>
                {work + meetings ? hoursAndMinutes(work + meetings) : "Free"}
              </span>
            </span>
            <span className="meter">
              <span style={{ width: widthOf(work) }} />
              <span className="blue" style={{ width: widthOf(meetings) }} />
            </span>
          </a>
        );
      })}
    </nav>
  );
}
