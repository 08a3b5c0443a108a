import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "../store/database.ts";
import { lock } from "../store/locks.ts";

const LEASE = "10 seconds";
const RENEWAL = 3000;
const LOOK_AGAIN = 100;

function takeSlotIfFree(pool: Pool, slots: number): Promise<number | undefined> {
  return pool.begin(async (sql) => {
    await lock(sql, "model");
    await sql`delete from model_slots where lease_until < now()`;
    const [slot] = await sql<{ id: number }[]>`
      insert into model_slots (lease_until) select now() + ${LEASE}::interval
      where (select count(*) from model_slots) < ${slots} returning id`;
    return slot?.id;
  });
}

/** Waits for one of the slots that all processes share. One that a dead process held is free once its lease ends. */
export async function takeSlot(pool: Pool, slots: number, signal?: AbortSignal): Promise<AsyncDisposable> {
  let id = await takeSlotIfFree(pool, slots);
  while (id === undefined) {
    await sleep(LOOK_AGAIN, undefined, { signal });
    id = await takeSlotIfFree(pool, slots);
  }
  const held = pool`id = ${id}`;
  const renewal = setInterval(() => {
    pool`update model_slots set lease_until = now() + ${LEASE}::interval where ${held}`.catch(() => {});
  }, RENEWAL);
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      clearInterval(renewal);
      await pool`delete from model_slots where ${held}`;
    },
  };
}
