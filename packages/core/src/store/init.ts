import { newMember } from "@muster/agents/ingest/roster";
import { defaultSettings, toInstant } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import { findCallers, findWaysIn, insertToken } from "../members/tokens.ts";
import { connectPostgres } from "./addresses.ts";
import { insertRows } from "./bulk.ts";
import { preferFastCompression } from "./compression.ts";
import { json, openPool } from "./database.ts";
import { migrationsBehind } from "./format.ts";
import { lock, locks } from "./locks.ts";

export async function migrateStore(databaseUrl: string): Promise<void> {
  // One connection, so that its lock covers the migration: of two processes that start at once, one migrates.
  const sql = connectPostgres(databaseUrl, { max: 1, connect_timeout: 5 });
  try {
    await sql`select pg_advisory_lock(${locks.migration}, 0)`;
    if (!(await migrationsBehind(sql))) return;
    await migrate(drizzle(sql), { migrationsFolder: shipped.migrations });
    await preferFastCompression(sql);
  } finally {
    await sql.end();
  }
}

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
