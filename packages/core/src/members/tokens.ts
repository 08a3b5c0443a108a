import { hash, randomBytes } from "node:crypto";
import type { Instant, Scope } from "@muster/schema";
import { uniq } from "es-toolkit";
import type { Sql } from "../legacy-sql.ts";
import type { Caller } from "../runtime/call.ts";

export interface TokenInfo {
  id: number;
  name: string;
  member: string;
  scope: Scope;
  created_at: Instant;
  revoked_at: Instant | null;
}

export const TOKEN_INFO = ["id", "name", "member", "scope", "created_at", "revoked_at"];

type NewToken = Omit<TokenInfo, "id" | "revoked_at"> & {
  use?: "bearer" | "sign_in";
  expires_at?: Instant;
  made_with?: number[];
};

/** A token is 256 random bits, so a fast hash is as safe as a slow one. */
export function hashToken(token: string): string {
  return hash("sha256", token);
}

export async function insertToken(sql: Sql, fields: NewToken): Promise<TokenInfo & { token: string }> {
  const token = `mu_${randomBytes(32).toString("base64url")}`;
  const [info] = await sql<[TokenInfo]>`
    insert into tokens ${sql({ use: "bearer", ...fields, hash: hashToken(token) })} returning ${sql(TOKEN_INFO)}`;
  return { ...info, token };
}

/** For each token, whom it stands for. */
export async function findCallers(sql: Sql, tokens: string[], now: Instant): Promise<(Caller | undefined)[]> {
  const hashes = tokens.map(hashToken);
  const rows = await sql<(Caller & { hash: string })[]>`
    select hash, member as name, (select kind from members where name = member), scope, made_with || id as tokens
    from tokens where hash = any(${uniq(hashes)}) and use = 'bearer' and revoked_at is null
      and (expires_at is null or expires_at > ${now})`;
  const callers = new Map(rows.map(({ hash: known, ...caller }) => [known, caller]));
  return hashes.map((sought) => callers.get(sought));
}

/** The tokens that can let anyone else in. A session runs out, and an agent can make no person's token. */
export function findWaysIn(sql: Sql): Promise<Pick<TokenInfo, "id" | "member">[]> {
  return sql<TokenInfo[]>`
    select id, member from tokens where scope = 'admin' and revoked_at is null and expires_at is null
      and member in (select name from members where kind = 'person')`;
}
