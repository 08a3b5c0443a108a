import { spawnSync } from "node:child_process";
import { MusterError } from "@muster/schema/errors";
import type { Command } from "./daemons.ts";

/** Whom Postgres runs as. */
export interface Account {
  /** Who must own the data, if that is not the caller. */
  owner?: number;
  command(command: Command): Command;
}

const nobody = 65534;

/** The narrower first. Containers usually have only the second. */
const folderCapabilities = ["dac_read_search", "dac_override"];

/**
 * Postgres refuses to run as root, and no other user may enter root's home, where data and programs may both lie.
 * So it runs as nobody and keeps one of root's capabilities, that of passing through folders. No folder has to be
 * opened, and nobody's other processes reach neither data nor socket.
 */
export function postgresAccount(): Account {
  if (process.getuid?.() !== 0) return { command: (command) => command };
  const account = folderCapabilities.map(nobodyWith).find(works);
  if (account) return account;
  throw new MusterError(
    "unavailable",
    "Postgres does not run as root, and setpriv (from util-linux) is missing or may not change user here. Run Muster as an ordinary user, or set MUSTER_DATABASE_URL.",
  );
}

function nobodyWith(capability: string): Account {
  const options = [
    `--reuid=${nobody}`,
    `--regid=${nobody}`,
    "--clear-groups",
    "--no-new-privs",
    // Without this, access(2) ignores the capability.
    "--securebits=+no_setuid_fixup",
    `--inh-caps=+${capability}`,
    `--ambient-caps=+${capability}`,
  ];
  return { owner: nobody, command: (command) => ["setpriv", ...options, ...command] };
}

function works(account: Account): boolean {
  const [program, ...args] = account.command([process.execPath, "--version"]);
  return spawnSync(program, args).status === 0;
}
