import { runKey } from "@muster/schema";
import { NO_WORKER } from "@muster/schema/words";
import { approvalWarnings } from "./approvals/approvals.ts";
import { identityWarnings } from "./members/load.ts";
import { grantWarnings } from "./members/tokens.ts";
import { restartingRuns } from "./runs/view.ts";
import type { Context } from "./runtime/context.ts";
import { asSystem } from "./runtime/system.ts";
import { sourceWarnings } from "./sources/handlers.ts";
import { webhookWarnings } from "./webhooks/handlers.ts";

type Check = (context: Context) => Promise<string[]>;

const failedRuns: Check = async ({ store }) => {
  const runs = await store.health.firstFailedRuns();
  return runs.map(({ id, failed_agent }) => {
    const run = runKey(id);
    return `Run ${run} failed${failed_agent ? ` in ${failed_agent}` : ""}, and its signals wait. Resume it: muster runs retry ${run}`;
  });
};

const whyNoWorker = {
  absent: 'Start one: "muster up" on one machine, or "muster worker" for a team.',
  "without redis": "Redis is away or takes no writes, so check it.",
  "refused by postgres": "Postgres refuses to store results, so check that its disk has room.",
};

const noWorker: Check = async ({ store }) => {
  const state = await store.health.bestWorkerState();
  return state === "working" ? [] : [`${NO_WORKER} ${whyNoWorker[state]}`];
};

const stalledTriage: Check = async (context) =>
  (await asSystem(context).store.health.isTriageStalled(context.now))
    ? ["Signals have waited over a minute for triage. Check that Redis and a worker are running."]
    : [];

const setAside: Check = async ({ store }) => {
  const count = await store.health.rejectCount();
  return count ? [`${count} unreadable ${count === 1 ? "item is" : "items are"} set aside. See: muster rejects`] : [];
};

/** Why signals that were acknowledged may be missing from the queue. These quote nobody. */
export function triageWarnings(context: Context): Promise<string[]> {
  return warningsOf([noWorker, failedRuns, restartingRuns, stalledTriage], context);
}

const checks = [
  grantWarnings,
  triageWarnings,
  setAside,
  sourceWarnings,
  webhookWarnings,
  approvalWarnings,
  identityWarnings,
];

/** Whatever could make silence look like calm. */
export function listWarnings(context: Context): Promise<string[]> {
  return warningsOf(checks, context);
}

async function warningsOf(some: Check[], context: Context): Promise<string[]> {
  return (await Promise.all(some.map((check) => check(context)))).flat();
}
