import type { Run } from "@muster/schema";
import { countsInWords, placeOf } from "@muster/schema/words";
import type { Command } from "commander";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { wholeNumber } from "../options.ts";
import { output } from "../print/output.ts";
import { renderRun } from "../print/runs.ts";
import { table } from "../print/table.ts";

export function outputRun(command: Command, run: Run): Promise<void> {
  if (run.status !== "completed" || run.counts.rejected) process.exitCode = 1;
  return output(command, run, renderRun);
}

async function outputWhenEnded(command: Command, { id }: Pick<Run, "id">): Promise<void> {
  const { awaitRun } = await import("../import.ts");
  await outputRun(command, await awaitRun(api, id));
}

export function addRunCommands(program: Command): void {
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
  define(runs, "cancel <id>", "stop a run of yours, and the rest of its import", "muster runs cancel R-12").action(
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
