import { after, DAY, MusterError, type Scope } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { lock } from "../legacy-sql.ts";
import type { Call } from "../runtime/call.ts";
import type { Runtime } from "../runtime/context.ts";
import { type Context, transact } from "../runtime/context.ts";
import { systemContext } from "../runtime/system.ts";
import { publicUrlOf } from "../settings.ts";
import { hashToken, insertToken, type TokenInfo } from "./tokens.ts";

const LINK_LIFE = 7 * DAY;
export const SESSION_LIFE = 30 * DAY;

export async function createSignInUrl(
  { sql, now, runtime, caller }: Call,
  member: string,
  scope: Scope,
): Promise<string> {
  const life = { created_at: now, expires_at: after(now, LINK_LIFE) };
  const { token } = await insertToken(sql, {
    name: "sign-in link",
    member,
    scope,
    use: "sign_in",
    made_with: caller.tokens ?? [],
    ...life,
  });
  // In the fragment, the code reaches no log, and a chat's link preview cannot use it up.
  return `${publicUrlOf(runtime.settings)}/#sign-in=${token}`;
}

/** Uses up a link's code, and returns the token of the browser's session. */
export function redeemSignIn(runtime: Runtime, code: string): Promise<string> {
  const context: Context = systemContext(runtime, "web");
  return transact(context, async (inTransaction) => {
    const { sql, now } = inTransaction;
    await lock(sql, "tokens");
    // A link that was being made while its token was revoked has no mark of its own.
    // An invited person's session is theirs, and outlives the token of the admin who invited them.
    const [link] = await sql<(Pick<TokenInfo, "member" | "scope"> & { made_with: number[] })[]>`
      delete from tokens link where hash = ${hashToken(code)} and use = 'sign_in' and expires_at > ${now}
        and not exists (select from tokens where id = any(link.made_with || link.id) and revoked_at is not null)
      returning member, scope,
        array(select id from tokens where id = any(link.made_with) and member = link.member) as made_with`;
    if (!link)
      throw new MusterError(
        "unauthorized",
        'This link is used or expired, or was revoked. "muster open" makes a new one.',
      );
    const life = { created_at: now, expires_at: after(now, SESSION_LIFE) };
    const { id, token } = await insertToken(sql, { name: "browser", ...link, ...life });
    const { member, scope } = link;
    await record({ ...inTransaction, actor: member }, [{ type: "token.created", data: { id, member, scope } }]);
    return token;
  });
}

export async function endSession({ pool }: Runtime, token: string): Promise<void> {
  await pool`delete from tokens where hash = ${hashToken(token)} and expires_at is not null`;
}
