import { systemContext } from "@muster/core/runtime/system";
import { Attempt } from "@muster/worker/consumer";
import { expect } from "vitest";
import { eventually, type Muster } from "./muster.ts";

/** Makes the transaction that inserts such a row wait, until `release` is called. */
export async function holdInsert({ sql: pool }: Muster, table: string, condition: string) {
  const blocker = await pool.reserve();
  await blocker`select pg_advisory_lock(4242)`;
  await pool.unsafe(`
    create function hold() returns trigger language plpgsql as 'begin perform pg_advisory_xact_lock_shared(4242); return new; end';
    create trigger hold before insert on ${table} for each row when (${condition}) execute function hold()`);
  return {
    /** Until so many transactions wait for it, or for one that does. */
    waiting: (count = 1) =>
      eventually(async () => {
        const waiting =
          await pool`select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
        expect(waiting).toHaveLength(count);
      }),
    async release() {
      await blocker`select pg_advisory_unlock(4242)`;
      blocker.release();
    },
  };
}

export function openRun({ runtime }: Muster, { run, agent, chunk }) {
  return systemContext(runtime, "run").store.runs.findIfStageOpen(run, agent, chunk);
}

/** A try at a stage of the first run, for a test to make by hand. */
export async function attemptAt(muster: Muster, agent: string) {
  const stage = { run: 1, agent, chunk: 0 };
  return new Attempt({ runtime: muster.runtime }, await openRun(muster, stage), stage);
}

export async function tablesHolding({ sql: pool }: Muster, word: string) {
  const tables = await pool`select tablename as name from pg_tables where schemaname = 'public'`;
  const hex = Buffer.from(word).toString("hex");
  const found = await Promise.all(
    tables.map(async ({ name }) =>
      (await pool`select from ${pool(name)} stored where stored::text ~* ${`${word}|${hex}`}`).length ? name : [],
    ),
  );
  return found.flat();
}

/** Minutes with an action item for each of these accounts. */
export function minutes(accounts: number[], fields: object = {}) {
  const items = accounts.map((account) => `- Ravi: update the billing report for account ${account + 1000}`);
  return {
    source: "notes",
    id: "plenary",
    kind: "meeting",
    title: "Plenary",
    body: `Action items:\n${items.join("\n")}`,
    ...fields,
  };
}
