import { dirname, join } from "node:path";
import { defineConfig } from "tsdown";

/** ONNX Runtime for the processor, without the install script that downloads CUDA libraries. */
const RUNTIME_FILES = [
  "package.json",
  "dist/*.js",
  "bin/napi-v6/linux",
  "bin/napi-v6/darwin/arm64/{libonnxruntime.1.dylib,*.node}",
];

export default defineConfig({
  entry: {
    muster: "apps/cli/src/bin.ts",
    supervisor: "apps/cli/src/stack/supervisor.ts",
    judge: "packages/judge/src/thread.ts",
    client: "packages/library/src/client.ts",
    triage: "packages/library/src/triage.ts",
  },
  dts: { entry: ["packages/library/src/*.ts"] },
  deps: { alwaysBundle: [/^@muster\//] },
  copy: ({ outDir }) => [
    // The page's own list of licences covers only its scripts.
    { from: "node_modules/@fontsource-variable/inter/LICENSE", rename: "inter-license.txt" },
    ...RUNTIME_FILES.map((file) => ({
      from: `node_modules/onnxruntime-node/${file}`,
      to: join(outDir, "onnxruntime", dirname(file)),
    })),
  ],
  fixedExtension: false,
  checks: { pluginTimings: false },
  report: false,
});
