export { limits } from "./limits.ts";
export { signalRecord } from "./own/record.ts";
export { readDelivery } from "./read.ts";
export type { Part } from "./split/entry.ts";
export { splitBytes, splitPaths, splitUpload } from "./split/split.ts";
