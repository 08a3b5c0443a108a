import { DatabaseSync } from "node:sqlite";
import { MusterError } from "@muster/schema/errors";
import { preparedPath } from "./layout.ts";
import { waitUntil } from "./wait.ts";

const PATIENCE_MS = 10 * 60_000;
const SQLITE_BUSY = 5;

/**
 * Runs `work` while no other process does so under the same name. SQLite is Node's only way to a kernel file lock,
 * which ends with its holder and so is never stale.
 */
export async function withLock<Result>(home: string, name: string, work: () => Promise<Result>): Promise<Result> {
  using lock = new DatabaseSync(preparedPath(home, `${name}.lock`));
  if (!(await waitUntil(() => take(lock), PATIENCE_MS))) {
    throw new MusterError("conflict", `Another command is still starting or stopping Muster in ${home}. End it first.`);
  }
  return await work();
}

function take(lock: DatabaseSync): boolean {
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return true;
  } catch (error) {
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return false;
    throw error;
  }
}
