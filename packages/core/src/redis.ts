import { Redis, type RedisOptions } from "ioredis";

/** Takes a network URL, or a socket's as `redis://?path=SOCKET`. */
export function connectRedis(url: string, options: Omit<RedisOptions, "replyMapping"> = {}): Redis {
  return new Redis(url, options);
}
