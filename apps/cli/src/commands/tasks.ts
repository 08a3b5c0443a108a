import type { Task } from "@muster/schema";
import { MusterError } from "@muster/schema/errors";
import type { Input } from "@muster/schema/operations/index";
import type { Command } from "commander";
import { confirm, confirmMany, myZone } from "../answers.ts";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { CLAIM_TOKEN, collect, orNone, TIME, wholeNumber } from "../options.ts";
import { output } from "../print/output.ts";
import { paragraph, sections } from "../print/table.ts";
import { renderDuplicates, renderHeadline } from "../print/tasks.ts";
import { dateAndTime } from "../print/text.ts";
import { fieldsFrom, withFieldOptions } from "./task-options.ts";

/** The commands that take a task and nothing else. */
const PLAIN = [
  { name: "accept", does: "say yes to a task in triage", done: "Accepted", call: (id) => api("task_accept", { id }) },
  { name: "reopen", does: "reopen a closed task", done: "Open", call: (id) => api("task_reopen", { id }) },
  { name: "promote", does: "turn a scout into a ship", done: "Promoted", call: (id) => api("task_promote", { id }) },
  { name: "pin", does: "put a task on top", done: "Pinned", call: (id) => api("task_edit", { id, pinned: true }) },
  {
    name: "unpin",
    does: "let a task rank by its score",
    done: "Unpinned",
    call: (id) => api("task_edit", { id, pinned: false }),
  },
  {
    name: "share",
    does: "share a private task with the team",
    done: "Shared",
    call: (id) => api("task_share", { id }),
  },
] satisfies { name: string; does: string; done: string; call: (id: string) => Promise<Task> }[];

export function addTaskCommands(program: Command): void {
  addWriting(program);
  addClosing(program);

  for (const { name, does, done, call } of PLAIN) {
    define(program, `${name} <id>`, does, `muster ${name} MU-7`).action((id, _, command) =>
      confirm(command, call(id), done),
    );
  }

  define(program, "snooze <id> <until>", `put a task off for ${TIME}; "none" wakes it`, "muster snooze MU-7 3d").action(
    (id, until, _, command) =>
      confirm(command, api("task_snooze", { id, until: orNone(until) }), async ({ start_at }) =>
        start_at ? `Snoozed until ${dateAndTime(start_at, await myZone())}` : "Awake",
      ),
  );

  define(program, "undo", "take back your last change, or an agent's", "muster undo --actor builder --since 2h")
    .option("--actor <name>", "the agent whose changes to take back")
    .option("--since <time>", TIME)
    .action(async (options, command) => {
      const outcome = await api("undo", options);
      if (outcome.kept.length) process.exitCode = 1;
      const lines = [
        ...outcome.undone.map(({ task_id, what }) => `${task_id}: took back ${what}.`),
        ...outcome.kept.map(({ task_id, what, why }) => `${task_id}: kept ${what}. ${why}`),
      ];
      await output(command, outcome, () => paragraph(lines.join("\n"), 0) || "There is nothing to undo.");
    });
}

function addWriting(program: Command): void {
  withFieldOptions(
    define(program, "add <title...>", "add a task", 'muster add "Rotate the signing keys" --due 2027-01-08'),
  )
    .option("--parent <id>", "the task that it is part of")
    .option("--blocked-by <id>", "a task that it waits for; repeat it for each", collect)
    .option("--discovered-from <id>", "the task during which it was found")
    .action(async (words: string[], options, command) => {
      const task = await api("task_add", {
        ...(fieldsFrom(options) as Input<"task_add">),
        title: words.join(" "),
        labels: options.label,
        parent: options.parent,
        blocked_by: options.blockedBy,
        discovered_from: options.discoveredFrom,
      });
      await output(command, task, () => sections(`Added: ${renderHeadline(task)}`, renderDuplicates(task)));
    });

  withFieldOptions(
    define(
      program,
      "edit <ids...>",
      "change the fields of one task or many",
      "muster edit MU-7 --assignee me --estimate 2h",
    ),
  )
    .option("--title <text>", "its title")
    .option("--remove-label <label>", "remove a label; repeat it for each", collect)
    .option("--if-version <number>", "refuse if the task has changed since this version", wholeNumber)
    .action((ids: string[], { ifVersion: version, ...options }, command) => {
      if (!Object.keys(options).length)
        throw new MusterError("invalid", 'Say what to change. "muster edit --help" lists the fields.');
      const edit = {
        ...fieldsFrom(options),
        title: options.title,
        add_labels: options.label,
        remove_labels: options.removeLabel,
      };
      const [id = "", another] = ids;
      if (!another) return confirm(command, api("task_edit", { id, version, ...edit }), "Edited");
      if (version !== undefined) throw new MusterError("invalid", "--if-version takes one task.");
      return confirmMany(command, api("task_edit_many", { ids, ...edit }), "Edited");
    });

  define(program, "comment <id> <text...>", "comment on a task", 'muster comment MU-7 "Only on Safari"').action(
    (id, words: string[], _, command) =>
      confirm(command, api("task_comment", { id, text: words.join(" ") }), "Commented on"),
  );
}

function addClosing(program: Command): void {
  const closings = [
    { name: "done", does: "mark tasks done", status: "done", done: "Done" },
    { name: "dismiss", does: "close tasks that will not be done", status: "dismissed", done: "Dismissed" },
  ] as const;
  for (const { name, does, status, done } of closings) {
    define(program, `${name} <ids...>`, does, `muster ${name} MU-7`)
      .option("--note <text>", "a comment to leave on it")
      .option(...CLAIM_TOKEN)
      .action((ids: string[], { note, claimToken }, command) => {
        const [id = "", another] = ids;
        if (!another) return confirm(command, api(`task_${name}`, { id, note, claim_token: claimToken }), done);
        if (note || claimToken) throw new MusterError("invalid", "--note and --claim-token take one task.");
        return confirmMany(command, api("task_edit_many", { ids, status }), done);
      });
  }
}
