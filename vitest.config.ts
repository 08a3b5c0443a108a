import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Node loads the sources as it does for users, and once for each worker: that costs more than most files' tests.
    isolate: false,
    experimental: { viteModuleRunner: false, nodeLoader: false },
    env: { NODE_COMPILE_CACHE: `${import.meta.dirname}/.tools/compile-cache` },
    // Many tests wait for a lock or lease to run out. More workers than this would use up Postgres's connections.
    maxWorkers: Math.min(2 * availableParallelism(), 6),
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: "unit", include: ["{packages,apps}/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "system",
          include: ["test/**/*.test.ts"],
          exclude: ["test/install.test.ts"],
          globalSetup: ["test/support/servers.ts", "test/support/bundle.ts", "test/browser/build.ts"],
        },
      },
    ],
  },
});
