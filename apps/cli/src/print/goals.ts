import type { Goal, GoalBrief } from "@muster/schema";
import type { Output } from "@muster/schema/operations/index";
import { paragraph, section, sections, table } from "./table.ts";
import { renderHeadline, renderQueue } from "./tasks.ts";
import { oneLine } from "./text.ts";

export function renderChain(chain: GoalBrief[]): string {
  return chain.map(({ id, title }) => `${id} ${oneLine(title)}`).join(" → ");
}

export function renderGoals(goals: Goal[]): string {
  if (!goals.length) return 'No goals. Add one with "muster goal add TITLE".';
  return table(goals, [
    { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
    { heading: "GOAL", cell: ({ title }) => title, fills: true },
    { heading: "STATUS", cell: ({ status }) => status },
    { heading: "UNDER", cell: ({ parent }) => parent },
    { heading: "OPEN", cell: ({ open }) => open },
    { heading: "DONE", cell: ({ done }) => done },
  ]);
}

export function renderGoal(goal: Output<"goal_show">, zone: string): string {
  const { status, open, done, ancestors, children, tasks } = goal;
  const facts = [status, `${open} open`, `${done} done`, ancestors.length > 0 && `serves ${renderChain(ancestors)}`];
  return sections(
    `${renderHeadline(goal)}\n${paragraph(facts.filter(Boolean).join(" · "), 0)}`,
    paragraph(goal.why),
    section("Sub-goals", children.length ? [renderGoals(children)] : []),
    section("Best open tasks", tasks.length ? [renderQueue(tasks, zone)] : []),
  );
}
