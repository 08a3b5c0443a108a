import { hash } from "node:crypto";
import { json, type Pool } from "../legacy-sql.ts";
import type { Question } from "./question.ts";

const REPLIES_KEPT = 10_000;

interface Cached<Reply> {
  reply: Reply;
  cutOff: boolean;
}

export function cacheKey({ model, prompt, messages }: Question, version: number): string {
  return hash("sha256", JSON.stringify([model, prompt, version, messages]), "base64url");
}

export async function cachedReply<Reply>(pool: Pool, key: string): Promise<Cached<Reply> | undefined> {
  const [row] = await pool<Cached<Reply>[]>`select reply, cut_off as "cutOff" from model_replies where key = ${key}`;
  return row;
}

export async function cacheReply(pool: Pool, key: string, { reply, cutOff }: Cached<unknown>): Promise<void> {
  await pool`
    with added as (
      insert into model_replies (key, reply, cut_off) values (${key}, ${json(pool, reply)}, ${cutOff})
      on conflict (key) do nothing returning id)
    delete from model_replies where id <= (select id from added) - ${REPLIES_KEPT}`;
}
