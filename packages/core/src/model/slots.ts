import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "../legacy-sql.ts";
import { keepLeased, LEASE, lock } from "../legacy-sql.ts";

const LOOK_AGAIN = 100;

function joinLine(pool: Pool): Promise<number> {
  return pool.begin(async (sql) => {
    // Under the lock, tickets commit in the order of their numbers.
    await lock(sql, "model");
    await sql`delete from model_slots where lease_until < now()`;
    const [{ id }] = await sql<[{ id: number }]>`
      insert into model_slots (lease_until) values (now() + ${LEASE}::interval) returning id`;
    return id;
  });
}

async function countAhead(pool: Pool, ticket: number): Promise<number> {
  const [{ count }] = await pool<[{ count: number }]>`
    select count(*) from model_slots where id < ${ticket} and lease_until > now()`;
  return count;
}

/** Waits in line for one of the slots that all processes share. A dead process loses its place with its lease. */
export async function takeSlot(pool: Pool, slots: number, signal?: AbortSignal): Promise<AsyncDisposable> {
  const ticket = await joinLine(pool);
  await using place = new AsyncDisposableStack();
  place.defer(async () => void (await pool`delete from model_slots where id = ${ticket}`));
  place.use(keepLeased(pool, "model_slots", pool`id = ${ticket}`));
  while ((await countAhead(pool, ticket)) >= slots) await sleep(LOOK_AGAIN, undefined, { signal });
  return place.move();
}
