import { defineConfig } from "vitest/config";

/** Apart from the other tests, since it builds and installs the package twice. */
export default defineConfig({
  test: { include: ["test/install.test.ts"], testTimeout: 5 * 60_000, hookTimeout: 15 * 60_000 },
});
