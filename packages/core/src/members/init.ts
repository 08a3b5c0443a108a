import { newMember } from "@muster/agents/ingest/roster";
import { defaultSettings, toInstant } from "@muster/schema";
import { openPool } from "@muster/store/database";
import { migrateStore } from "@muster/store/migrate";
import { insertRows, json, lock } from "../legacy-sql.ts";
import { findCallers, findWaysIn, insertToken } from "./tokens.ts";

export interface InitOptions {
  databaseUrl: string;
  zone: string;
  owner: string;
  knownToken?: string;
  /** Make a token only if no person has an admin's, so that an upgrade prints no secret. */
  firstTokenOnly?: boolean;
}

/** Migrates, founds the team if there is none, and gives an admin token: the known one, if that still works. */
export async function initStore(options: InitOptions & { firstTokenOnly: boolean }): Promise<{ token?: string }>;
export async function initStore(options: InitOptions): Promise<{ token: string }>;
export async function initStore(options: InitOptions): Promise<{ token?: string }> {
  await migrateStore(options.databaseUrl);
  const pool = openPool(options.databaseUrl);
  const now = toInstant(Date.now());
  try {
    return await pool.begin(async (sql) => {
      await lock(sql, "members");
      // Whoever got the store's first token. After a restore, that need not be its first member.
      const [owner] = await sql<{ name: string }[]>`
        select name from members where kind = 'person'
        order by (select min(id) from tokens where member = members.name), position limit 1`;
      if (!owner) {
        await sql`insert into team (settings) values (${json(sql, defaultSettings(options.zone))})`;
        await insertRows(sql, "members", [newMember(options.owner)]);
      }
      if (options.knownToken && (await findCallers(sql, [options.knownToken], now))[0])
        return { token: options.knownToken };
      if (options.firstTokenOnly && (await findWaysIn(sql)).length) return {};
      const member = owner?.name ?? options.owner;
      return { token: (await insertToken(sql, { name: "owner", member, scope: "admin", created_at: now })).token };
    });
  } finally {
    await pool.end();
  }
}
