import { runKey } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import { NO_WORKER } from "@muster/schema/words";
import { bestWorkerState } from "@muster/store/presence";
import { approvalWarnings } from "./approvals/warnings.ts";
import { visible } from "./legacy-sql.ts";
import { identityWarnings } from "./members/load.ts";
import { grantWarnings } from "./members/tokens.ts";
import { restartingRuns } from "./runs/upkeep.ts";
import type { Context } from "./runtime/context.ts";
import { sourceWarnings } from "./sources/warnings.ts";
import { webhookWarnings } from "./webhooks/view.ts";

type Check = (context: Context) => Promise<string[]>;

const failedRuns: Check = async ({ sql }) => {
  const runs = await sql<
    RunRow[]
  >`select id, failed_agent from runs where status = 'failed' and mode <> 'research' order by id limit 3`;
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

const noWorker: Check = async ({ sql }) => {
  const state = await bestWorkerState(sql);
  return state === "working" ? [] : [`${NO_WORKER} ${whyNoWorker[state]}`];
};

export async function isTriageStalled({ sql, now }: Context): Promise<boolean> {
  const late = sql`${now}::timestamptz - interval '1 minute'`;
  const stalled = await sql`
    select where (select received_at from deliveries where run_id is null order by run_id, id limit 1) < ${late}
      or exists (
        select from runs where status = 'queued' and mode <> 'research' and created_at < ${late}
          and not (bulk and exists (select from runs ahead where bulk and finished_at > ${late})))`;
  return stalled.length > 0;
}

const stalledTriage: Check = async (context) =>
  (await isTriageStalled(context))
    ? ["Signals have waited over a minute for triage. Check that Redis and a worker are running."]
    : [];

const setAside: Check = async (context) => {
  const [{ count }] = await context.sql<
    [{ count: number }]
  >`select count(*) from rejects where ${visible(context, "rejects")}`;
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
