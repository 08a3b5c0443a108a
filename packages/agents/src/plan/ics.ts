import { type Instant, localDate, type Plan } from "@muster/schema";
import ical from "ical-generator";

/** The plan without its meetings, which the member's calendar has already. A block that moves keeps its UID. */
export function planToIcs(plan: Plan, now: Instant): string {
  const calendar = ical({ name: `Muster: ${plan.member}`, prodId: { company: "Muster", product: "Plan" } });
  const seen = new Map<string, number>();
  for (const { type, start, end, title, task_id } of plan.slots.filter((slot) => slot.type !== "meeting")) {
    const subject = `${localDate(start, plan.zone)}.${task_id ?? type}`;
    const ordinal = (seen.get(subject) ?? 0) + 1;
    seen.set(subject, ordinal);
    calendar.createEvent({
      id: `${subject}.${ordinal}.${encodeURIComponent(plan.member)}@muster`,
      stamp: new Date(now),
      start: new Date(start),
      end: new Date(end),
      summary: task_id ? `${task_id} ${title}` : title,
    });
  }
  return `${calendar.toString()}\r\n`;
}
