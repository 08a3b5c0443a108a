import { taskKey } from "@muster/schema";
import type { Output, Parsed } from "@muster/schema/operations/index";
import type { Fragment } from "../legacy-sql.ts";
import { visible } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import { byRank } from "../tasks/find.ts";
import { readTime, teamClock } from "../tasks/times.ts";
import { bestReady } from "./ready.ts";

type Digest = Output<"task_digest">;
type Line = Digest["ready"][number];

export async function digest(call: Call, { since: given, limit }: Parsed<"task_digest">): Promise<Digest> {
  const { sql } = call;
  const since = readTime(given, await teamClock(call), "back");
  const lines = async (condition: Fragment, order: Fragment): Promise<Line[]> => {
    const rows = await sql<(Omit<Line, "id"> & { id: number })[]>`
      select id, title, status, urgency, assignee from tasks
      where ${condition} and ${visible(call, "tasks")} order by ${order} limit ${limit}`;
    return rows.map((row) => ({ ...row, id: taskKey(row.id) }));
  };
  const closed = (status: string): Fragment => sql`closed_at >= ${since} and status = ${status}`;
  const count = (condition: Fragment): Fragment =>
    sql`(select count(*) from tasks where ${condition} and ${visible(call, "tasks")})`;
  const [[counts], done, dismissed, ready, held] = await Promise.all([
    sql<[Digest["counts"]]>`
      select ${count(sql`created_at >= ${since}`)} as created, ${count(closed("done"))} as done,
        ${count(closed("dismissed"))} as dismissed`,
    lines(closed("done"), sql`closed_at desc`),
    lines(closed("dismissed"), sql`closed_at desc`),
    lines(sql`id = any(array(${bestReady(call, limit)}))`, byRank(sql)),
    lines(sql`status = 'in_progress' and holder = ${call.actor}`, sql`claimed_at`),
  ]);
  return { since, counts, done, dismissed, ready, held };
}
