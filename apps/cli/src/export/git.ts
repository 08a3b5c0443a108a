import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { MusterError } from "@muster/schema";
import { omit } from "es-toolkit";

/** The folder is a repository of its own, so that nothing private lands in one around it. Says whether it committed. */
export function commitIfChanged(folder: string, files: string[], message: string): boolean {
  // Within a git hook, these would point at the hook's repository.
  const env = omit(process.env, ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]);
  const ask = (...args: string[]): SpawnSyncReturns<string> =>
    spawnSync("git", args, { cwd: folder, env, encoding: "utf8" });
  const git = (...args: string[]): string => {
    const { status, error, stdout, stderr } = ask(...args);
    if (status === 0) return stdout;
    throw new MusterError("unavailable", `The export is written, but git failed: ${error?.message ?? stderr.trim()}`);
  };

  if (!existsSync(join(folder, ".git"))) git("init", "--quiet");
  git("update-index", "--add", "--remove", "--", ...files);
  const changed = git("diff", "--cached", "--name-only", "--no-renames", "--", ...files)
    .split("\n")
    .filter(Boolean);
  if (!changed.length) return false;
  const isKnown = ask("var", "GIT_COMMITTER_IDENT").status === 0;
  const identity = isKnown ? [] : ["-c", "user.name=Muster", "-c", "user.email=muster@localhost"];
  git(...identity, "commit", "--quiet", "--message", message, "--", ...changed);
  return true;
}
