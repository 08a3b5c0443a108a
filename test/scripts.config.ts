import { defineConfig } from "vitest/config";

/** For what needs the tests' servers, but runs only when asked for. */
export default defineConfig({
  test: {
    include: ["test/**/*.script.ts"],
    globalSetup: ["test/support/servers.ts"],
    testTimeout: 30 * 60_000,
    hookTimeout: 120_000,
  },
});
