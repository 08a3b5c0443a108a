import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lchownSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { MusterError } from "@muster/schema/errors";
import { type Account, postgresAccount } from "./account.ts";
import { awaitDaemon, type Command, pidOf, startDaemon } from "./daemons.ts";
import { stackPath } from "./layout.ts";
import { findPostgres, initdbBeside, type Program } from "./programs.ts";
import { socketFolder } from "./sockets.ts";

const user = "muster";
const database = "muster";
/** Only a part of the socket's name: nothing listens on TCP. */
const port = 5432;

const serverSettings = {
  listen_addresses: "",
  port,
  unix_socket_permissions: "0700",
  jit: "off",
  max_connections: 200,
  shared_buffers: "256MB",
  work_mem: "16MB",
  random_page_cost: 1.1,
  timezone: "UTC",
  log_timezone: "UTC",
  log_checkpoints: "off",
  // A busy backend that outlives a killed server blocks the next one until it notices.
  client_connection_check_interval: "1s",
};

/** The caller's PG* and locale variables must not shape the private server. */
const environment = { PATH: process.env.PATH, LC_ALL: "C" };

/** Starts the private Postgres unless it runs, and gives its URL once it takes connections. */
export async function startPostgres(home: string): Promise<string> {
  const sockets = join(socketFolder(home), "postgres");
  if (!pidOf(home, "postgres")) await launch(home, sockets);
  await awaitDaemon(home, "postgres", () => isReady(home));
  return `postgres:///${database}?host=${encodeURIComponent(sockets)}&port=${port}&user=${user}&sslmode=disable`;
}

/** The installed Postgres that can open this home's data. */
export function postgresFor(home: string): Program {
  const versionFile = stackPath(home, "postgres", "PG_VERSION");
  return findPostgres(existsSync(versionFile) ? Number(readFileSync(versionFile, "utf8")) : undefined);
}

async function launch(home: string, sockets: string): Promise<void> {
  const data = stackPath(home, "postgres");
  const { path } = postgresFor(home);
  const account = postgresAccount();
  if (!existsSync(data)) createCluster(home, path, account);
  handOver(data, account);
  // Postgres would take any process with the old id for itself. Its shared memory still guards against a second server.
  for (const lock of ["postmaster.pid", `.s.PGSQL.${port}.lock`]) rmSync(join(data, lock), { force: true });
  const settings = Object.entries({ ...serverSettings, unix_socket_directories: `"${sockets}"` });
  const options = settings.map(([name, value]) => `--${name}=${value}`);
  await startDaemon(home, "postgres", account.command([path, "-D", data, ...options]), environment);
}

/** Builds the data folder under another name, so that an interrupted start leaves no half of one. */
function createCluster(home: string, postgres: string, account: Account): void {
  // initdb passes the path through a shell, and refuses some characters.
  const draft = mkdtempSync(join(socketFolder(home), "postgres-draft-"));
  const letters = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  const options = [`--username=${user}`, "--auth=trust", "--encoding=UTF8", "--locale=C", `--lc-ctype=${letters}`];
  try {
    handOver(draft, account);
    run(account.command([initdbBeside(postgres), "-D", draft, ...options]));
    const alone: Command = [postgres, "--single", "-D", draft, "--exit_on_error=on", "postgres"];
    run(account.command(alone), `CREATE DATABASE ${database}\n`);
    renameSync(draft, stackPath(home, "postgres"));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Postgres insists on a private folder of its own, which a copy or a restored backup no longer is. */
function handOver(data: string, { owner }: Account): void {
  chmodSync(data, 0o700);
  if (!owner || statSync(data).uid === owner) return;
  for (const name of [...readdirSync(data, { recursive: true, encoding: "utf8" }), "."]) {
    lchownSync(join(data, name), owner, owner);
  }
}

function run([program, ...args]: Command, input = ""): void {
  const { status, stderr, error } = spawnSync(program, args, { input, cwd: "/", env: environment, encoding: "utf8" });
  if (status !== 0) {
    throw new MusterError("unavailable", `Postgres could not create its data folder: ${stderr?.trim() || error}`);
  }
}

/** Reads the state that the server publishes in its pid file, as pg_ctl does. */
function isReady(home: string): boolean {
  try {
    return /^ready\b/m.test(readFileSync(stackPath(home, "postgres", "postmaster.pid"), "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
