import { after, DAY, MusterError, type Scope } from "@muster/schema";
import { record } from "../journal/journal.ts";
import type { Call } from "../operations/call.ts";
import { publicUrlOf } from "../settings.ts";
import { type Context, transact } from "../store/context.ts";
import { lock } from "../store/locks.ts";
import type { Store } from "../store/store.ts";
import { hashToken, insertToken, type TokenInfo } from "./tokens.ts";

const LINK_LIFE = 7 * DAY;
export const SESSION_LIFE = 30 * DAY;

export async function createSignInUrl(
  { sql, now, store, caller }: Call,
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
  return `${publicUrlOf(store.settings)}/#sign-in=${token}`;
}

/** Uses up a link's code, and returns the token of the browser's session. */
export function redeemSignIn(store: Store, code: string): Promise<string> {
  const context: Context = { store, sql: store.pool, now: store.now(), actor: null, via: "web" };
  return transact(context, async ({ sql, now }) => {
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
    await record({ ...context, sql, actor: member }, [{ type: "token.created", data: { id, member, scope } }]);
    return token;
  });
}

export async function endSession({ pool }: Store, token: string): Promise<void> {
  await pool`delete from tokens where hash = ${hashToken(token)} and expires_at is not null`;
}
