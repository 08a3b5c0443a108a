import { MANIFEST_FILE } from "@muster/schema/export";
import { counted } from "@muster/schema/words";
import type { Command } from "commander";
import { define } from "../define.ts";
import { output } from "../print/output.ts";
import { oneLine } from "../print/text.ts";

const OWNER_ALONE = 0o077;

export function addExportCommands(program: Command): void {
  define(
    program,
    "export <folder>",
    "write what you may see as JSON Lines files",
    "muster export ~/muster-backup --all --git",
  )
    .option("--all", "a whole backup, with what is private to others; for admins")
    .option("--git", "commit the files, if they have changed")
    .action(async (folder, { all = false, git }, command) => {
      const [{ download }, { commitIfChanged }] = await Promise.all([
        import("../export/download.ts"),
        import("../export/git.ts"),
      ]);
      // It holds for git's copies too.
      process.umask(OWNER_ALONE);
      const { manifest, removed } = await download(folder, all);
      const files = [MANIFEST_FILE, ...Object.keys(manifest.files)];
      const tasks = manifest.files["tasks.jsonl"]?.rows ?? 0;
      const committed =
        Boolean(git) && commitIfChanged(folder, [...files, ...removed], `Export ${counted(tasks, "task")}`);
      await output(command, { folder, all, tasks, files, committed }, () => {
        const history = committed ? " Committed." : " Nothing has changed since the last commit.";
        return `Exported ${counted(tasks, "task")} to ${oneLine(folder)}.${git ? history : ""}`;
      });
    });

  define(
    program,
    "restore <folder>",
    'rebuild an empty store from an "export --all"',
    "muster restore ~/muster-backup",
  ).action(async (folder, _, command) => {
    const { upload } = await import("../export/upload.ts");
    await output(command, await upload(folder), ({ tasks, member, warnings }) =>
      [
        `Restored ${counted(tasks, "task")}. Your token acts as ${member}.`,
        "A backup has no secrets: make the other tokens anew, and give sources and webhooks theirs again.",
        ...warnings,
      ]
        .map(oneLine)
        .join("\n"),
    );
  });
}
