import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** When a living process began. Ids are reused, so only an id and a birth together name one process. */
export function birthOf(pid: number): string | undefined {
  const [state, birth] = process.platform === "linux" ? askKernel(pid) : askPs(pid);
  return state && !state.startsWith("Z") ? birth : undefined;
}

type StateAndBirth = [state?: string, birth?: string];

function askKernel(pid: number): StateAndBirth {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const afterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
    return [afterName[0], `${boot} ${afterName[19]}`];
  } catch (error) {
    if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return [];
    throw error;
  }
}

function askPs(pid: number): StateAndBirth {
  const { stdout } = spawnSync("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  const [state, ...birth] = stdout.trim().split(/\s+/);
  return [state, birth.join(" ")];
}
