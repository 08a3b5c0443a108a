import { MusterError } from "@muster/schema/errors";
import { statuses, taskKinds, urgencies } from "@muster/schema/vocabulary";
import type { Command } from "commander";
import { inMyZone, underWarnings } from "../answers.ts";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { choice, LIMIT, TIME } from "../options.ts";
import { output } from "../print/output.ts";
import { renderDigest, renderFound, renderInbox, renderSignalWhy, renderWhy } from "../print/queue.ts";
import { renderQueue, renderTask } from "../print/tasks.ts";

export function addQueueCommands(program: Command): void {
  addLists(program);

  define(program, "search <text...>", "search tasks, and signals that made none", "muster search checkout timeout")
    .option(...LIMIT, 20)
    .action(async (words: string[], { limit }, command) =>
      output(command, await api("task_search", { q: words.join(" "), limit }), inMyZone(renderFound)),
    );

  define(program, "digest", "say what was closed, what is ready and what you hold", "muster digest --since 3d")
    .option("--since <time>", `${TIME} (default: 1d)`)
    .option(...LIMIT)
    .action(async (options, command) =>
      output(command, await api("task_digest", options), underWarnings(renderDigest)),
    );

  define(program, "show <id>", "show a task with its score, audit and sources", "muster show MU-7").action(
    async (id, _, command) => output(command, await api("task_show", { id }), inMyZone(renderTask)),
  );

  define(program, "why [id]", "explain a task, or what became of a signal", "muster why --signal shop/cart#77")
    .option("--signal <id>", "a signal's id in its source")
    .option("--source <name>", "that signal's source")
    .action(async (id, { signal, source }, command) => {
      if (!id === !signal) throw new MusterError("invalid", "Name a task, or else a signal with --signal.");
      if (id) return output(command, await api("task_why", { id }), inMyZone(renderWhy));
      return output(command, await api("signal_why", { id: signal, source }), inMyZone(renderSignalWhy));
    });
}

function addLists(program: Command): void {
  define(program, "list", "list open tasks in rank order", "muster list --assignee me --due 3d")
    .option("--where <filter>", 'those that match, such as "assignee:me -type:review due<=friday"')
    .option("--all", "tasks of any status")
    .addOption(choice("status", "with this status", statuses))
    .addOption(choice("urgency", "with this urgency", urgencies))
    .addOption(choice("kind", "of this kind", taskKinds))
    .option("--assignee <name>", 'a name, "me" or "none"')
    .option("--label <label>", "with this label")
    .option("--source <name>", "with a signal from this source")
    .option("--due <time>", `due by then: ${TIME}`)
    .option("--goal <id>", "under this goal")
    .option("--parent <id>", "split from this task")
    .option(...LIMIT)
    .action(async ({ limit, ...filters }, command) => {
      const page = await readPages((paging) => api("task_list", { ...paging, ...filters }), limit);
      const isFiltered = Object.keys(filters).some((name) => name !== "all");
      await output(
        command,
        page,
        underWarnings(({ items }, zone) =>
          isFiltered && !items.length ? "No task matches." : renderQueue(items, zone),
        ),
      );
    });

  define(program, "next", "list the ready tasks that are yours or nobody's", "muster next --limit 3")
    .option(...LIMIT, 10)
    .action(async ({ limit }, command) =>
      output(
        command,
        await readPages((paging) => api("task_next", paging), limit),
        underWarnings(({ items }, zone) =>
          items.length ? renderQueue(items, zone) : 'Nothing is ready for you. See "muster inbox" and "muster list".',
        ),
      ),
    );

  define(program, "inbox", "list the tasks that need a person's decision", "muster inbox")
    .option(...LIMIT, 50)
    .action(async ({ limit }, command) =>
      output(
        command,
        await readPages((paging) => api("inbox", paging), limit),
        underWarnings(({ items }) => renderInbox(items)),
      ),
    );
}
