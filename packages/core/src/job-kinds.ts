import type { JobKind } from "./jobs.ts";
import { pollJob } from "./sources/polling.ts";

/** Each has a queue on the board, and a consumer in every worker. */
export const jobKinds: JobKind[] = [pollJob];
