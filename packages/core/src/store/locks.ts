import type { Fragment, Sql } from "./database.ts";

/** A transaction that needs several takes them in this order, and before any task's row. */
export const locks = {
  migration: 1,
  run: 40,
  files: 30,
  identity: 31,
  forget: 41,
  tokens: 13,
  approvals: 11,
  goals: 12,
  members: 2,
  fusion: 3,
  plan: 4,
  journal: 5,
  claim: 6,
  model: 21,
} as const;

/** The query that takes a lock until the transaction ends. `subject` narrows it to one thing of that kind. */
export function locking(sql: Sql, name: keyof typeof locks, subject = ""): Fragment {
  return sql`select pg_advisory_xact_lock(${locks[name]}, hashtext(${subject}))`;
}

/** It is sent at once, so a query that is made after this call runs under it, even in the same round trip. */
export async function lock(...which: Parameters<typeof locking>): Promise<void> {
  await locking(...which).execute();
}

/** Like `lock`, but it keeps out only those who call that, and not each other. */
export async function lockShared(sql: Sql, name: keyof typeof locks, subject = ""): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(${locks[name]}, hashtext(${subject}))`.execute();
}
