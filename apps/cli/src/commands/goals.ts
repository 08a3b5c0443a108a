import { goalStatuses } from "@muster/schema";
import type { Command } from "commander";
import { inMyZone } from "../answers.ts";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { choice, orNone } from "../options.ts";
import { renderChain, renderGoal, renderGoals } from "../print/goals.ts";
import { output } from "../print/output.ts";
import { renderHeadline } from "../print/tasks.ts";

function withFields(command: Command): Command {
  return command
    .option("--why <text>", "why it matters")
    .option("--parent <id>", 'the goal that it serves, or "none"')
    .addOption(choice("status", "how it stands", goalStatuses));
}

export function addGoalCommands(program: Command): void {
  const goal = define(program, "goal", "say what tasks are for", "muster goal list");

  withFields(
    define(goal, "add <title...>", "add a goal", 'muster goal add Faster checkout --why "Carts are left"'),
  ).action(async (words: string[], { parent, ...fields }, command) => {
    const added = await api("goal_add", { ...fields, title: words.join(" "), parent: orNone(parent) });
    await output(command, added, () => `Added ${renderHeadline(added)}`);
  });

  withFields(define(goal, "edit <id>", "change a goal", "muster goal edit G-2 --parent G-1"))
    .option("--title <text>", "its title")
    .action(async (id, { parent, ...fields }, command) => {
      const edited = await api("goal_edit", { ...fields, id, parent: orNone(parent) });
      await output(command, edited, () => `Saved ${renderHeadline(edited)}`);
    });

  define(goal, "list", "list goals with their open and done tasks", "muster goal list --status active")
    .addOption(choice("status", "only those that stand so", goalStatuses))
    .action(async (filters, command) =>
      output(command, await readPages((paging) => api("goal_list", { ...paging, ...filters })), ({ items }) =>
        renderGoals(items),
      ),
    );

  define(goal, "show <id>", "show a goal with its sub-goals and best tasks", "muster goal show G-1").action(
    async (id, _, command) => output(command, await api("goal_show", { id }), inMyZone(renderGoal)),
  );

  define(
    goal,
    "link <task> <goal>",
    'set a task\'s goal, or with "none" remove it',
    "muster goal link MU-7 G-1",
  ).action(async (task, id, _, command) =>
    output(
      command,
      await api("goal_link", { task, goal: orNone(id) }),
      (linked) => `${linked.id} serves ${renderChain(linked.goal_chain) || "no goal"}.`,
    ),
  );
}
