import { runKey } from "@muster/schema";
import type { RunRow } from "@muster/schema/tables/runs";
import { approvalWarnings } from "../approvals/warnings.ts";
import { grantWarnings } from "../members/grants.ts";
import { identityWarnings } from "../members/identity.ts";
import { visible } from "../privacy.ts";
import { sourceWarnings } from "../sources/warnings.ts";
import type { Context } from "../store/context.ts";
import { webhookWarnings } from "../webhooks/view.ts";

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

const stalledTriage: Check = async ({ sql, now }) => {
  const late = sql`${now}::timestamptz - interval '1 minute'`;
  const stalled = await sql`
    select where (select received_at from deliveries where run_id is null order by run_id, id limit 1) < ${late}
      or exists (
        select from runs where status = 'queued' and mode <> 'research' and created_at < ${late}
          and not (bulk and exists (select from runs ahead where bulk and finished_at > ${late})))`;
  return stalled.map(() => "Signals have waited over a minute for triage. Check that Redis and a worker are running.");
};

const setAside: Check = async (context) => {
  const [{ count }] = await context.sql<
    [{ count: number }]
  >`select count(*) from rejects where ${visible(context, "rejects")}`;
  return count ? [`${count} unreadable ${count === 1 ? "item is" : "items are"} set aside. See: muster rejects`] : [];
};

const checks = [
  grantWarnings,
  failedRuns,
  stalledTriage,
  setAside,
  sourceWarnings,
  webhookWarnings,
  approvalWarnings,
  identityWarnings,
];

/** Whatever could make silence look like calm. */
export async function listWarnings(context: Context): Promise<string[]> {
  return (await Promise.all(checks.map((check) => check(context)))).flat();
}
