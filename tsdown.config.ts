import { defineConfig } from "tsdown";

export default defineConfig({
  entry: {
    muster: "apps/cli/src/bin.ts",
    supervisor: "apps/cli/src/stack/supervisor.ts",
    client: "packages/library/src/client.ts",
    triage: "packages/library/src/triage.ts",
  },
  dts: { entry: ["packages/library/src/*.ts"] },
  deps: { alwaysBundle: [/^@muster\//] },
  fixedExtension: false,
  checks: { pluginTimings: false },
  report: false,
});
