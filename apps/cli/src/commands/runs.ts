import type { Run } from "@muster/schema";
import { MusterError } from "@muster/schema/errors";
import { countsInWords, placeOf } from "@muster/schema/words";
import type { Command } from "commander";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { collect, wholeNumber } from "../options.ts";
import { output, wantsJson } from "../print/output.ts";
import { renderPlan } from "../print/plans.ts";
import { renderRun } from "../print/runs.ts";
import { sections, table } from "../print/table.ts";
import { renderQueue } from "../print/tasks.ts";

const SINCE = ["--since <date>", "hidden requests older than this make no task (default: 14 days ago)"] as const;

function outputRun(command: Command, run: Run): Promise<void> {
  if (run.status !== "completed" || run.counts.rejected) process.exitCode = 1;
  return output(command, run, renderRun);
}

async function outputWhenEnded(command: Command, { id }: Pick<Run, "id">): Promise<void> {
  const { awaitRun } = await import("../import.ts");
  await outputRun(command, await awaitRun(api, id));
}

export function addRunCommands(program: Command): void {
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

  addRunHistory(program);
  addRejects(program);
}

function addRunHistory(program: Command): void {
  const runs = define(program, "runs [id]", "list the latest runs, or show one", "muster runs R-12").action(
    async (id, _, command) => {
      if (id) return output(command, await api("run_show", { id }), renderRun);
      await output(
        command,
        await api("run_list", { limit: 20 }),
        ({ items }) =>
          table(items, [
            { heading: "RUN", cell: (run) => run.id, style: () => "cyan" },
            {
              heading: "STATUS",
              cell: ({ status }) => status,
              style: ({ status }) => (status === "failed" ? "red" : undefined),
            },
            { heading: "RESULT", cell: (run) => run.error ?? countsInWords(run), fills: true },
          ]) || "No runs yet.",
      );
    },
  );
  define(runs, "retry <id>", "resume a failed or cancelled run", "muster runs retry R-12").action(
    async (id, _, command) => outputWhenEnded(command, await api("run_retry", { id })),
  );
  define(runs, "cancel <id>", "cancel a run that has not begun", "muster runs cancel R-12").action(
    async (id, _, command) => output(command, await api("run_cancel", { id }), renderRun),
  );
}

function addRejects(program: Command): void {
  const rejects = define(program, "rejects", "list the records that were set aside", "muster rejects").action(
    async (_, command) =>
      output(
        command,
        await readPages((paging) => api("reject_list", paging)),
        ({ items }) =>
          table(items, [
            { heading: "ID", cell: ({ id }) => id, style: () => "cyan" },
            { heading: "WHERE", cell: placeOf, most: 40 },
            { heading: "CAUSE", cell: ({ cause }) => cause, fills: true },
          ]) || "Nothing is set aside.",
      ),
  );
  define(rejects, "replay", "run one again", "muster rejects replay 3")
    .argument("<id>", "its number", wholeNumber)
    .action(async (id, _, command) => outputWhenEnded(command, await api("reject_replay", { id })));
  define(rejects, "discard", "erase one", "muster rejects discard 3")
    .argument("<id>", "its number", wholeNumber)
    .action(async (id, _, command) => output(command, await api("reject_discard", { id }), () => `Erased ${id}.`));
}
