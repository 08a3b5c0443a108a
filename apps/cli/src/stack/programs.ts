import { spawnSync } from "node:child_process";
import { existsSync, globSync, realpathSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { MusterError } from "@muster/schema/errors";
import { shipped } from "@muster/schema/shipped";

export interface Program {
  path: string;
  major: number;
  minor: number;
}

export const oldestPostgres = 15;
const oldestRedis = { major: 6, minor: 2 };

/** Where Debian, Red Hat, Homebrew and Postgres.app keep servers, which they leave off the PATH. */
const packagedFolders = [
  "/usr/lib/postgresql/*/bin",
  "/usr/pgsql-*/bin",
  "{/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/{postgresql*,redis,valkey}/bin",
  "/Applications/Postgres.app/Contents/Versions/*/bin",
];

/** A Postgres server: of the given major version if there is data already, since no other can open it. */
export function findPostgres(dataMajor?: number): Program {
  const fits = ({ path, major }: Program): boolean =>
    (dataMajor ? major === dataMajor : major >= oldestPostgres) && existsSync(initdbBeside(path));
  const found = installed(["postgres"]).find(fits);
  if (found) return found;
  throw new MusterError(
    "unavailable",
    dataMajor
      ? `Muster's data was written by Postgres ${dataMajor}, which is not installed. Install it with ${installLines(`postgresql-${dataMajor}`, `postgresql@${dataMajor}`)}.`
      : `Postgres ${oldestPostgres} or later is not installed. Install it with ${installLines("postgresql", "postgresql@17")}, or set MUSTER_DATABASE_URL.`,
  );
}

export function findRedis(): Program {
  const found = installed(["redis-server", "valkey-server"]).find(
    ({ major, minor }) => (major - oldestRedis.major || minor - oldestRedis.minor) >= 0,
  );
  if (found) return found;
  throw new MusterError(
    "unavailable",
    `Neither Redis ${oldestRedis.major}.${oldestRedis.minor} or later nor Valkey is installed. Install one with ${installLines("redis-server", "redis")}, or set MUSTER_REDIS_URL.`,
  );
}

export function initdbBeside(postgres: string): string {
  return join(dirname(realpathSync(postgres)), "initdb");
}

function installLines(aptPackage: string, formula: string): string {
  return `"sudo apt-get install ${aptPackage}" or "brew install ${formula}"`;
}

function* installed(names: string[]): Generator<Program> {
  for (const folder of programFolders()) {
    for (const name of names) {
      const path = resolve(folder, name);
      const version = existsSync(path) && spawnSync(path, ["--version"], { encoding: "utf8" }).stdout;
      const numbers = version && /(?:\) |v=)(\d+)(?:\.(\d+))?/.exec(version);
      if (numbers) yield { path, major: Number(numbers[1]), minor: Number(numbers[2] ?? 0) };
    }
  }
}

function* programFolders(): Generator<string> {
  yield* (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  yield* ["postgres", "redis"].map((tool) => join(shipped.tools, tool, "bin"));
  yield* globSync(packagedFolders).sort().reverse();
}
