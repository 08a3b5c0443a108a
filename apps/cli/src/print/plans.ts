import type { Plan, Slot } from "@muster/schema";
import { moreTasks } from "@muster/schema/words";
import { paragraph, section, sections, table } from "./table.ts";
import { oneLine, paint, type Style, timeOfDay } from "./text.ts";

const SLOT_STYLES: Record<Slot["type"], Style | undefined> = {
  task: undefined,
  meeting: "magenta",
  break: "dim",
  buffer: "dim",
};
const OVERFLOW_SHOWN = 5;

export function renderPlan(plan: Plan): string {
  const day = new Date(plan.date).toLocaleDateString("en-GB", { timeZone: "UTC", dateStyle: "full" });
  const slots = table(plan.slots, [
    { heading: "", cell: ({ start, end }) => `${timeOfDay(start, plan.zone)}–${timeOfDay(end, plan.zone)}` },
    {
      heading: "",
      cell: ({ task_id, type }) => task_id ?? (type === "meeting" ? type : ""),
      style: ({ type }) => SLOT_STYLES[type] ?? "cyan",
    },
    {
      heading: "",
      cell: ({ title, pinned }) => title + (pinned ? " (pinned)" : ""),
      style: ({ type }) => SLOT_STYLES[type],
      fills: true,
    },
  ]);
  const notes = (items: Plan["at_risk"]): string[] =>
    items.map(({ task_id, title, reason }) => paragraph(`${task_id} ${title}: ${reason}`));
  const later = plan.overflow
    .slice(0, OVERFLOW_SHOWN)
    .map(({ task_id, title, date }) => `${date ?? "Later"}  ${task_id} ${title}`);
  const unshown = plan.overflow.length - later.length;
  const rest = unshown + plan.more ? [`and ${moreTasks(plan, "more task", unshown)}`] : [];
  return sections(
    `${paint("bold", `Plan for ${oneLine(plan.member)}, ${day}`)} ${paint("dim", `(${plan.load})`)}\n${slots}`.trimEnd(),
    section("At risk", notes(plan.at_risk)),
    section("Pushed", notes(plan.pushed)),
    section(
      "Does not fit",
      [...later, ...rest].map((line) => paragraph(line)),
    ),
    plan.recommendations.map((advice) => paragraph(advice, 0)).join("\n"),
  );
}
