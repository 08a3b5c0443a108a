import { after, HOUR } from "@muster/schema";
import type { SourceRow } from "@muster/schema/tables/sources";
import type { Context } from "../store/context.ts";

/** A poller that no worker has taken up is as silent as one that fails. */
export async function sourceWarnings({ sql, now }: Context): Promise<string[]> {
  const sources = await sql<Pick<SourceRow, "name" | "status">[]>`
    select name, status from sources
    where status = 'failing' or (next_poll_at < ${after(now, -HOUR)} and (lease is null or leased_until < now()))
    order by name`;
  return sources.map(({ name, status }) => {
    const trouble = status === "failing" ? "is failing" : "is not being polled";
    return `The source ${name} ${trouble}, so its signals may be missing. See: muster source list`;
  });
}
