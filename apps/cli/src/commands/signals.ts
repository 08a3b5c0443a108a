import { MusterError } from "@muster/schema/errors";
import type { Output } from "@muster/schema/operations/index";
import { counted, NO_WORKER } from "@muster/schema/words";
import type { Command } from "commander";
import { inMyZone } from "../answers.ts";
import { api, connection } from "../api.ts";
import { define } from "../define.ts";
import { orNone, TIME, wholeNumber } from "../options.ts";
import { output } from "../print/output.ts";
import { table } from "../print/table.ts";
import { dateAndTime } from "../print/text.ts";
import { overNodeHttp } from "../transport.ts";

/** When a capture will be a task. It asks `/readyz`, since a token that can only capture may read no warnings. */
async function outlook(): Promise<string> {
  const { status, worker } = await overNodeHttp(`${connection().url.replace(/\/$/, "")}/readyz`, { method: "GET" })
    .then((answer) => answer.json() as Promise<{ status?: string; worker?: boolean }>)
    .catch(() => ({ status: undefined, worker: undefined }));
  if (status === "ready") return 'It will be in "muster list" in a moment.';
  return worker === false ? `${NO_WORKER} "muster list" says why.` : "It is stored, and waits for triage.";
}

function renderResolved({ task_ids, blocked }: Output<"capture_resolve">): string {
  const lines = [
    ...task_ids.map((id) => `Closed ${id}.`),
    ...blocked.map((id) => `${id} closes once its prerequisites have.`),
  ];
  return lines.join("\n") || "No task closed.";
}

function renderMutes({ items }: Output<"mute_list">, zone: string): string {
  const listed = table(items, [
    { heading: "MUTED", cell: ({ alert }) => alert, fills: true },
    { heading: "UNTIL", cell: ({ until }) => dateAndTime(until, zone) },
  ]);
  return listed || "No alert is muted.";
}

export function addSignalCommands(program: Command): void {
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
        async ({ task_id, duplicate }) =>
          `${duplicate ? "Already captured" : "Captured"}${task_id ? ` as ${task_id}.` : `. ${await outlook()}`}`,
      );
    });

  define(program, "resolve <key>", "close what you captured under a key", "muster resolve nightly-backup")
    .option("--note <text>", "a comment to leave on it")
    .action(async (client_key, { note }, command) =>
      output(command, await api("capture_resolve", { client_key, note }), renderResolved),
    );

  define(
    program,
    "mute [alert] [until]",
    "keep an alert, or a task's alerts, from making tasks; or list mutes",
    "muster mute MU-7 2h",
  )
    .option("--for <time>", `${TIME}; "none" ends the mute`)
    .action(async (alert, time, { for: until = time }, command) => {
      if (alert && !until) throw new MusterError("invalid", "Say for how long, such as 2h or 3d.");
      const mutes = alert ? api("mute", { alert, until: orNone(until) }) : api("mute_list", {});
      await output(command, await mutes, inMyZone(renderMutes));
    });

  define(
    program,
    "forget [id]",
    "erase a signal, or all from a source, for good",
    "muster forget shop/cart#77 --source github",
  )
    .option("--source <name>", "its source; with no id, all of this source's signals")
    .action(async (id, { source }, command) =>
      output(
        command,
        await api("forget", { id, source }),
        ({ signals, tasks_erased, tasks_changed }) =>
          `Erased ${counted(signals, "signal")} and ${counted(tasks_erased, "task")}, and changed ${counted(tasks_changed, "other task")}.`,
      ),
    );
}
