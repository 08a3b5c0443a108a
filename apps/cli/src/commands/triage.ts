import { MusterError } from "@muster/schema/errors";
import type { Command } from "commander";
import { api } from "../api.ts";
import { define } from "../define.ts";
import { collect } from "../options.ts";
import { output, wantsJson } from "../print/output.ts";
import { renderPlan } from "../print/plans.ts";
import { sections } from "../print/table.ts";
import { renderQueue } from "../print/tasks.ts";
import { outputRun } from "./runs.ts";

const SINCE = ["--since <date>", "hidden requests older than this make no task (default: 14 days ago)"] as const;

export function addTriageCommands(program: Command): void {
  define(program, "demo", "triage an example day in a throw-away store", "muster demo").action(async (_, command) => {
    const [{ startDemo }, { stopRequested }] = await Promise.all([import("../demo.ts"), import("../serve.ts")]);
    // Caught from the start, so that Ctrl-C leaves no server behind.
    const stopping = stopRequested();
    await using demo = await startDemo();
    const { tasks, plan } = demo;
    await output(command, { tasks, plan }, () => sections(renderQueue(tasks, plan.zone), renderPlan(plan)));
    if (!process.stdout.isTTY || wantsJson(command)) return;
    const { url } = await demo.api("sign_in_create", {});
    console.log(
      `\nThe same day on the page, with a link that works once:\n${url}\nCtrl-C ends the demo, and nothing is kept.`,
    );
    await stopping;
  });

  define(
    program,
    "preview <paths...>",
    "triage files in memory, with no server",
    "muster preview examples --now 2027-01-04T09:00",
  )
    .option("--now <time>", "triage as of this time")
    .option(...SINCE)
    .option("--alias <alias>", "your mail address, login or chat id; repeat it for each", collect)
    .option("--member <name>", "whose day to plan")
    .option("--no-model", "send nothing to the model that MUSTER_MODEL names")
    .action(async (paths, options, command) => {
      const { preview, renderPreview } = await import("../preview.ts");
      const result = await preview(paths, options);
      if (result.rejects.length) process.exitCode = 1;
      await output(command, result, renderPreview);
    });

  define(
    program,
    "run [paths...]",
    "triage files or folders (- for standard input) and wait",
    "muster run inbox.mbox issues.json",
  )
    .option("--full", "audit, score and plan all open tasks again")
    .option(...SINCE)
    .option("--shared", "show mail and direct messages to the whole team")
    .action(async (paths: string[], { full, since, shared }, command) => {
      if (!paths.length && !full) throw new MusterError("invalid", "Name files or folders to read, or pass --full.");
      const [{ splitPaths }, { importParts }] = await Promise.all([import("@muster/sources"), import("../import.ts")]);
      await outputRun(command, await importParts(api, splitPaths(paths), { full, since, shared }));
    });
}
