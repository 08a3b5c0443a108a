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
  // The page's own list of licences covers only its scripts.
  copy: { from: "node_modules/@fontsource-variable/inter/LICENSE", rename: "inter-license.txt" },
  fixedExtension: false,
  checks: { pluginTimings: false },
  report: false,
});
