import { MusterError } from "@muster/schema";
import { record } from "../journal/journal.ts";
import { lock } from "../legacy-sql.ts";
import type { Context } from "../runtime/context.ts";
import { findWaysIn, TOKEN_INFO, type TokenInfo } from "./tokens.ts";

/** Ends a token, session or link, and the links and sessions that were made with it. */
export async function revokeToken(context: Context, id: number): Promise<TokenInfo> {
  const { sql, now } = context;
  await lock(sql, "tokens");
  const [wayIn, another] = await findWaysIn(sql);
  if (wayIn?.id === id && !another) {
    throw new MusterError(
      "conflict",
      `This is the last admin token that a person holds, so nobody could manage the team without it. First make the next one: muster token create admin --scope admin --member ${JSON.stringify(wayIn.member)}`,
    );
  }
  const [token] = await sql<TokenInfo[]>`
    update tokens set revoked_at = coalesce(revoked_at, ${now}) where id = ${id} returning ${sql(TOKEN_INFO)}`;
  if (!token) throw new MusterError("not_found", `There is no token ${id}. "muster token list" shows them all.`);
  await sql`update tokens set revoked_at = ${now} where ${id} = any(made_with) and revoked_at is null`;
  await record(context, [{ type: "token.revoked", data: { id, member: token.member } }]);
  return token;
}
