import { Redis, type RedisOptions } from "ioredis";
import postgres from "postgres";

/**
 * Takes a network URL, or a socket's as `postgres:///DATABASE?host=FOLDER`. Notices are dropped by default, since
 * the library would print them on standard output.
 */
export function connectPostgres(url: string, options: postgres.Options<Record<string, never>> = {}): postgres.Sql {
  return postgres(url, { onnotice: () => {}, ...options });
}

/** Takes a network URL, or a socket's as `redis://?path=SOCKET`. */
export function connectRedis(url: string, options: Omit<RedisOptions, "replyMapping"> = {}): Redis {
  return new Redis(url, options);
}
