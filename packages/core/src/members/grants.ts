import { after, DAY, type Instant, type Member } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { hasPrivateSignals } from "../legacy-sql.ts";
import { type Call, requirePerson } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";

const SHOWN_FOR = 7 * DAY;

/**
 * Call it before making a token or link. Whoever holds a person's decides approvals and reads their private mail, so an
 * agent gets none. An admin must be able to let a person back in, but cannot do it unseen.
 */
export async function grantAccessAs(
  call: Call,
  { name, kind }: Pick<Member, "name" | "kind">,
  what: "token" | "sign-in link",
): Promise<void> {
  if (kind !== "person" || name === call.actor) return;
  requirePerson(call, `make a person's ${what}`);
  const owned = await call.sql`
    select from reports where owner = ${name} union all select from rejects where owner = ${name} limit 1`;
  if (owned.length || (await hasPrivateSignals(call, name)))
    await record(call, [{ type: "access.granted", owner: name, data: { what } }]);
}

export async function grantWarnings({ sql, actor, now }: Context): Promise<string[]> {
  const grants = await sql<{ actor: string; what: string; at: Instant }[]>`
    select actor, data ->> 'what' as what, at from events
    where type = 'access.granted' and owner = ${actor} and at > ${after(now, -SHOWN_FOR)} order by id desc limit 3`;
  return grants.map(
    (grant) =>
      `On ${grant.at.slice(0, 10)}, ${grant.actor} made a ${grant.what} that acts as you and opens your private tasks. If you did not ask for it, have it revoked.`,
  );
}
