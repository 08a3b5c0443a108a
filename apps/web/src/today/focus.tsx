import type { Plan } from "@muster/schema";
import type { ReactNode } from "react";
import { Section } from "../kit/layout.tsx";
import { Bar } from "../kit/marks.tsx";
import { clockTime, hoursAndMinutes } from "../kit/words.ts";
import { hrefWith } from "../shell/route.ts";
import { useNow } from "./clock.ts";
import { minutesBetween, minutesOf } from "./day-grid.ts";

/** The block that is under way, and what follows it. */
export function Focus({ plan: { slots, zone } }: { plan: Plan }): ReactNode {
  const now = useNow();
  const slot = slots.find(({ start, end }) => start <= now && now < end);
  if (!slot) return null;
  const next = slots.find(({ start, type }) => start >= slot.end && (type === "task" || type === "meeting"));
  const left = Math.ceil(minutesBetween(now, slot.end));
  return (
    <Section title="Now" aside={<span className="muted">{hoursAndMinutes(left)} left</span>}>
      <div className="card focus">
        <b>{slot.task_id ? <a href={hrefWith({ task: slot.task_id })}>{slot.title}</a> : slot.title}</b>
        <Bar share={1 - left / minutesOf(slot)} />
        {next && (
          <p className="muted small fill">
            Then at {clockTime(next.start, zone)}: {next.title}
          </p>
        )}
      </div>
    </Section>
  );
}
