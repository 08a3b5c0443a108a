import { fileURLToPath } from "node:url";

const isSource = import.meta.url.endsWith(".ts");
const root = new URL(isSource ? "../../../" : "../", import.meta.url);

function at(path: string): string {
  return fileURLToPath(new URL(path, root));
}

/** What the code opens by path. The package has it where a checkout does, except that its code lies in `dist`. */
export const shipped = {
  examples: at("examples"),
  judge: at(isSource ? "packages/judge/src/thread.ts" : "dist/judge.js"),
  /** The package has a copy of ONNX Runtime, whose own would download CUDA libraries when it is installed. */
  runtime: at(isSource ? "node_modules/onnxruntime-node" : "dist/onnxruntime/dist/index.js"),
  weights: at("packages/judge/weights"),
  migrations: at("packages/schema/migrations"),
  page: at("apps/web/dist"),
  supervisor: at(isSource ? "apps/cli/src/stack/supervisor.ts" : "dist/supervisor.js"),
  /** Only a checkout has these: the servers that its set-up script fetched. */
  tools: at(".tools"),
};
