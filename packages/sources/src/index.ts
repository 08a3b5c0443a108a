export { deliveryOfSignal, OWN_SIGNAL_HINT, readWithShapes } from "./formats.ts";
export { signalRecord } from "./json/own-format.ts";
export { limits } from "./limits.ts";
export type { Part } from "./split/entry.ts";
export { splitBytes, splitPaths, splitUpload } from "./split/split.ts";
