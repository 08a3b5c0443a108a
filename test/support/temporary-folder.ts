import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY = "/dev/shm";
/** About twice what a run fills. */
const ROOM = 5 * 2 ** 30;

/** Each test's database is hundreds of files, which a disk takes longer to make and delete than the test to run. */
function memoryWillDo() {
  if (process.platform !== "linux" || process.env.TMPDIR) return false;
  const mount = readFileSync("/proc/mounts", "utf8")
    .split("\n")
    .findLast((line) => line.includes(` ${MEMORY} `));
  if (!mount || mount.includes("noexec")) return false;
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize > ROOM;
}

/**
 * Points `tmpdir()` of this run to a new folder. Servers outlive whoever starts them, so a janitor stops those in it
 * and deletes it: when the function that is returned is called, or else when this process is gone.
 */
export function useOwnTemporaryFolder() {
  const folder = mkdtempSync(join(memoryWillDo() ? MEMORY : tmpdir(), "muster-test-"));
  // Under root, some servers run as another user.
  chmodSync(folder, 0o711);
  process.env.TMPDIR = folder;
  const janitor = spawn(process.execPath, [join(import.meta.dirname, "janitor.ts"), folder], {
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
  });
  const exited = once(janitor, "exit");
  return () => {
    janitor.stdin.end();
    return exited;
  };
}
