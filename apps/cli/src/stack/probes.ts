import { connectRedis } from "@muster/core/redis";

import { unreachable } from "@muster/store/faults";
import type { Redis } from "ioredis";

const CONNECT_SECONDS = 5;
const SILENT_SECONDS = 30;

/** Asks one question over a connection of its own, with no retry. */
export function askRedis<Answer>(url: string, ask: (redis: Redis) => Promise<Answer>): Promise<Answer> {
  const timeoutMs = CONNECT_SECONDS * 1000;
  const redis = connectRedis(url, { connectTimeout: timeoutMs, commandTimeout: timeoutMs, retryStrategy: () => null });
  // The cause of a failed connection comes as an event; the command only hears that it closed.
  const failure = new Promise<never>((_, reject) => redis.on("error", reject));
  return Promise.race([failure, ask(redis)])
    .catch((error) => Promise.reject(unreachable("Redis", "MUSTER_REDIS_URL", error)))
    .finally(() => redis.disconnect());
}

/** An idle BullMQ consumer blocks on its queue every few seconds. Redis lists that, with the address it came from. */
export async function consumerIsWaiting(redisUrl: string): Promise<boolean> {
  const [own, all] = await askRedis(redisUrl, (redis) => Promise.all([redis.client("INFO"), redis.client("LIST")]));
  const hostOf = (client: unknown): unknown => / addr=(.*?):\d+ /.exec(String(client))?.[1];
  return String(all)
    .split("\n")
    .filter((client) => hostOf(client) === hostOf(own))
    .some((client) => Number(/ idle=(\d+) .* cmd=bzpopmin/.exec(client)?.[1]) < SILENT_SECONDS);
}
