import { resolve } from "node:path";
import envPaths from "env-paths";

/** Apart from the other settings, because every command needs it and they are slow to load. */
export function homeFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.MUSTER_HOME || envPaths("muster", { suffix: "" }).data);
}
