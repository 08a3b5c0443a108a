import { after, DAY, MusterError, type Scope } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { publicUrlOf } from "../settings.ts";
import { type Context, transact } from "../store/context.ts";
import type { Store } from "../store/store.ts";
import { hashToken, insertToken, type TokenInfo } from "./tokens.ts";

const LINK_LIFE = 7 * DAY;
export const SESSION_LIFE = 30 * DAY;

export async function createSignInUrl(
  context: Context,
  member: string,
  scope: Scope,
  madeWith: number[] = [],
): Promise<string> {
  const { sql, now, store } = context;
  const life = { created_at: now, expires_at: after(now, LINK_LIFE) };
  const { token } = await insertToken(sql, {
    name: "sign-in link",
    member,
    scope,
    use: "sign_in",
    made_with: madeWith,
    ...life,
  });
  // In the fragment, the code reaches no log, and a chat's link preview cannot use it up.
  return `${publicUrlOf(store.settings)}/#sign-in=${token}`;
}

/** Uses up a link's code, and returns the token of the browser's session. */
export function redeemSignIn(store: Store, code: string): Promise<string> {
  const context: Context = { store, sql: store.pool, now: store.now(), actor: null, via: "web" };
  return transact(context, async ({ sql, now }) => {
    const [link] = await sql<(Pick<TokenInfo, "member" | "scope"> & { made_with: number[] })[]>`
      delete from tokens where hash = ${hashToken(code)} and use = 'sign_in' and expires_at > ${now}
      returning member, scope, made_with`;
    if (!link) throw new MusterError("unauthorized", 'This link is used or expired. "muster open" makes a new one.');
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
