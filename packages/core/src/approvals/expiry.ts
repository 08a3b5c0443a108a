import { record } from "../journal/journal.ts";
import { type Context, transact } from "../runtime/context.ts";
import { currentApprovals, eventOf, type FoundApproval, lapsed } from "./find.ts";

/** Marks and journals the approvals whose time is up. No rule waits for this: readers check the time themselves. */
export function expireApprovals(context: Context): Promise<void> {
  return transact<Context, void>({ ...context, actor: null }, async (muster) => {
    const { sql } = muster;
    const rows = await sql<{ id: number }[]>`
      update approvals set status = 'expired' where ${lapsed(muster)} returning id`;
    if (!rows.length) return;
    const expired = await sql<FoundApproval[]>`
      select * from ${currentApprovals(muster)} where id = any(${rows.map(({ id }) => id)}) order by id`;
    await record(
      muster,
      expired.map((approval) => eventOf(approval, "expired")),
    );
  });
}
