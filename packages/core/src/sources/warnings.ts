import { after, HOUR } from "@muster/schema";
import type { Fragment, Sql } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";

export const NO_CREDENTIAL = "A backup holds no credentials. Add this source again, with --replace.";

/** How a source reads in a backup, so that it does not look healthy once it is restored. */
export function withoutCredential(sql: Sql): Record<string, Fragment> {
  return {
    status: sql`case when sealed_secret is null then status else 'failing' end`,
    last_error: sql`case when sealed_secret is null then last_error else ${NO_CREDENTIAL} end`,
  };
}

/** A poller that no worker has taken up is as silent as one that fails. */
export async function sourceWarnings({ store, now }: Context): Promise<string[]> {
  const sources = await store.sources.failingOrUnpolled(after(now, -HOUR));
  return sources.map(({ name, status }) => {
    const trouble = status === "failing" ? "is failing" : "is not being polled";
    return `The source ${name} ${trouble}, so its signals may be missing. See: muster source list`;
  });
}
