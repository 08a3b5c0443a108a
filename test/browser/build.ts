import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { TestProject } from "vitest/node";

/** The browser tests' global set-up: they must see the page as its sources now are. */
export default function buildPage({ vitest }: TestProject) {
  if (!vitest.state.getPaths().some((path) => path.startsWith(import.meta.dirname))) return;
  execFileSync("scripts/setup.sh", ["page", "--", "test", "-e", "apps/web/dist/index.html"], {
    cwd: fileURLToPath(new URL("../..", import.meta.url)),
    stdio: "inherit",
  });
}
