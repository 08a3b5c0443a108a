import { existsSync } from "node:fs";
import { type DaemonName, stopDaemon } from "./daemons.ts";
import { stackPath } from "./layout.ts";
import { withLock } from "./lock.ts";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";
import { removeSocketLink } from "./sockets.ts";

export interface ServerUrls {
  databaseUrl: string;
  redisUrl: string;
}

/** Makes sure that a private Postgres and Redis run in `home`, except for one that `external` names instead. */
export function startServers(home: string, external: Partial<ServerUrls> = {}): Promise<ServerUrls> {
  return withLock(home, "servers", async () => ({
    databaseUrl: external.databaseUrl ?? (await startPostgres(home)),
    redisUrl: external.redisUrl ?? (await startRedis(home)),
  }));
}

/** Stops the private servers, and names those that were running. Their data stays. */
export async function stopServers(home: string): Promise<DaemonName[]> {
  if (!existsSync(stackPath(home))) return [];
  return withLock(home, "servers", async () => {
    const stopped: DaemonName[] = [];
    for (const name of ["redis", "postgres"] as const) if (await stopDaemon(home, name)) stopped.push(name);
    removeSocketLink(home);
    return stopped;
  });
}
