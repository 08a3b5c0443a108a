import { approvalKey } from "@muster/schema";
import type { Context } from "../runtime/context.ts";
import { findApprovals } from "./find.ts";

const NAMED = 3;

/** An agent that waits for an answer looks like one that is at work. */
export async function approvalWarnings(context: Context): Promise<string[]> {
  const { sql, actor } = context;
  const waiting = await findApprovals(
    context,
    sql`status = 'pending' and id in (select id from approvals where status = 'pending' and requester <> ${actor})`,
    NAMED + 1,
  );
  if (!waiting.length) return [];
  const names = waiting.map(({ id }, place) => (place < NAMED ? approvalKey(id) : "more")).join(", ");
  return [`Waiting for a person's approval: ${names}. See: muster approval list --status pending`];
}
