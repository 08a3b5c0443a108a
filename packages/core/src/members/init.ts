import { newMember } from "@muster/agents/ingest/roster";
import { defaultSettings, toInstant } from "@muster/schema";
import { Database } from "@muster/store/database";
import { migrateStore } from "@muster/store/migrate";
import { findCallers } from "../runtime/runtime.ts";
import { insertToken } from "./tokens.ts";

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
  const database = new Database(options.databaseUrl);
  const { knownToken, firstTokenOnly } = options;
  const now = toInstant(Date.now());
  const founding = database.store.transaction(async (store) => {
    await store.locks.members();
    const owner = await store.team.owner();
    if (!owner) {
      await store.team.found([{ settings: defaultSettings(options.zone), restem_below: 0 }]);
      await store.team.saveMembers([newMember(options.owner)]);
    }
    if (knownToken && (await findCallers(store, [knownToken], now))[0]) return { token: knownToken };
    if (firstTokenOnly && (await store.tokens.waysIn()).length) return {};
    const member = owner?.name ?? options.owner;
    return { token: (await insertToken({ store, now }, { name: "owner", member, scope: "admin" })).token };
  });
  return founding.finally(() => database.close());
}
