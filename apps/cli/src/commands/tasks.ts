import type { Command } from "commander";
import { api, readPages } from "../api.ts";
import { define, wholeNumber } from "../define.ts";
import { output } from "../print/output.ts";
import { renderWarnings } from "../print/runs.ts";
import { sections } from "../print/table.ts";
import { renderHeadline, renderQueue, renderTask } from "../print/tasks.ts";

export function addTaskCommands(program: Command): void {
  define(program, "list", "list open tasks in rank order", "muster list --limit 10")
    .option("--all", "tasks of any status")
    .option("--limit <count>", "at most this many", wholeNumber)
    .action(async ({ all, limit }, command) => {
      const page = await readPages((paging) => api("task_list", { ...paging, all }), limit);
      await output(command, page, async ({ items }) => {
        const [{ zone }, warnings] = await Promise.all([api("member_me", {}), api("warning_list", {})]);
        return sections(renderWarnings(warnings.items), renderQueue(items, zone));
      });
    });

  define(program, "show <id>", "show a task with its score, audit and sources", "muster show MU-7").action(
    async (id, _, command) =>
      output(command, await api("task_show", { id }), async (task) =>
        renderTask(task, (await api("member_me", {})).zone),
      ),
  );

  define(
    program,
    "capture <text...>",
    "capture work in plain words",
    'muster capture "Checkout returns 500" --severity 4',
  )
    .option("--severity <0-5>", "3 is high; 4 and 5 are critical", wholeNumber)
    .option("--key <key>", "captures with one key share one open task")
    .option("--source <name>", "where it came from")
    .action(async (words: string[], { severity, key, source }, command) => {
      const captured = await api("task_capture", { text: words.join(" "), severity, client_key: key, source });
      await output(
        command,
        captured,
        ({ task_id, duplicate }) =>
          `${duplicate ? "Already captured" : "Captured"}${task_id ? ` as ${task_id}.` : '. It will be in "muster list" in a moment.'}`,
      );
    });

  define(program, "done <id>", "mark a task done", "muster done MU-7").action(async (id, _, command) =>
    output(command, await api("task_done", { id }), (task) => `Done: ${renderHeadline(task)}`),
  );
}
