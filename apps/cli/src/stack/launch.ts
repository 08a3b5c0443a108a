import { type Command, startDaemon } from "./daemons.ts";
import { readRecord, writeRecord } from "./records.ts";

export const appNames = ["api", "worker"] as const;
export type AppName = (typeof appNames)[number];

/**
 * On a machine with much memory Node lets new garbage pile up to some 200 MB, and a heap that may reach 2 GB grows
 * fourfold between collections. The compose file has the same options.
 */
export const nodeOptions: Record<AppName, string[]> = {
  api: ["--max-semi-space-size=8", "--max-old-space-size=2000"],
  worker: ["--max-semi-space-size=32"],
};

/** How the running stack was started: what its supervisor needs to start a part again. */
export interface Launch {
  /** Node and the CLI's entry script. */
  muster: Command;
  /** What the user asked for, by the name of its variable. */
  asked: Record<string, string | undefined>;
}

export function readLaunch(home: string): Launch | undefined {
  return readRecord(home, "launch");
}

export function saveLaunch(home: string, launch: Launch): void {
  writeRecord(home, "launch", launch);
}

export function externalServers({ asked }: Launch): { databaseUrl?: string; redisUrl?: string } {
  return { databaseUrl: asked.MUSTER_DATABASE_URL, redisUrl: asked.MUSTER_REDIS_URL };
}

export function privateServers(launch: Launch): ("postgres" | "redis")[] {
  const { databaseUrl, redisUrl } = externalServers(launch);
  return (["postgres", "redis"] as const).filter((name) => !(name === "postgres" ? databaseUrl : redisUrl));
}

export function startApp(home: string, launch: Launch, name: AppName, env: NodeJS.ProcessEnv): Promise<void> {
  const [node, ...entry] = launch.muster;
  return startDaemon(home, name, [node, ...nodeOptions[name], ...entry, name], env);
}
