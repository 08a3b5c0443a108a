import { MusterError } from "@muster/schema/errors";
import type { Command } from "commander";
import { confirm } from "../answers.ts";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { choice } from "../options.ts";
import { output } from "../print/output.ts";
import { renderHeadline } from "../print/tasks.ts";

/** The second task, which may be given as a word or with an option. */
function second(given: string | undefined, option: string): string {
  if (!given) throw new MusterError("invalid", `Name the other task, with ${option} ID.`);
  return given;
}

export function addLinkCommands(program: Command): void {
  define(program, "depend <id> [on]", "make a task wait for another", "muster depend MU-7 --on MU-3")
    .option("--on <id>", "its prerequisite")
    .option("--remove", "stop waiting for it")
    .action((id, other, { on = other, remove }, command) =>
      confirm(
        command,
        api("task_depend", { id, on: second(on, "--on"), remove }),
        ({ blocked_by }) => `Waits for ${blocked_by.join(", ") || "nothing"}`,
      ),
    );

  define(
    program,
    "split <id> <titles...>",
    "split a task into subtasks",
    'muster split MU-7 "Add the column" "Fill it" --in-order',
  )
    .option("--in-order", "each waits for the one before it")
    .action(async (id, titles: string[], { inOrder }, command) => {
      const subtasks = titles.map((title, place) => ({ title, after: inOrder && place ? [place] : [] }));
      await output(command, await api("task_plan", { id, subtasks }), (task) =>
        [`Split: ${renderHeadline(task)}`, ...task.subtasks.map(renderHeadline)].join("\n  "),
      );
    });

  define(program, "link <id> <other>", "link two tasks", "muster link MU-9 MU-7 --kind discovered_from")
    .addOption(
      choice("kind", "how the first stands to the second", ["related", "discovered_from", "apart"]).default("related"),
    )
    .option("--remove", "remove the link")
    .action((id, to, { kind, remove }, command) =>
      confirm(command, api("task_link", { id, to, kind, remove }), remove ? "Unlinked" : "Linked"),
    );

  define(program, "merge <id> [into]", "merge a duplicate into another task", "muster merge MU-9 --into MU-7")
    .option("--into <id>", "the task that stays")
    .action((id, other, { into = other }, command) =>
      confirm(command, api("task_merge", { id, into: second(into, "--into") }), "Merged into"),
    );

  define(program, "unmerge <id>", "take a merge back, for good", "muster unmerge MU-9")
    .option("--signal <id>", "give this signal of the task a task of its own")
    .option("--source <name>", "that signal's source")
    .action((id, options, command) => confirm(command, api("task_unmerge", { id, ...options }), "On its own"));

  define(program, "apart <id> <other>", "say that two tasks are not duplicates", "muster apart MU-9 MU-7").action(
    (id, to, _, command) => confirm(command, api("task_link", { id, to, kind: "apart" }), "Kept apart"),
  );
}
