import type { JobKind } from "./jobs.ts";
import { reviewJob } from "./reviews/job.ts";
import { pollJob } from "./sources/polling.ts";
import { webhookJob } from "./webhooks/sender.ts";

/** Each has a queue on the board, and a consumer in every worker. */
export const jobKinds: JobKind[] = [webhookJob, pollJob, reviewJob];
