// Exits with 3 if the launcher would not find the server. Else it leaves a link, so the next check needs no Node.
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { findPostgres, findRedis } from "@muster/cli/stack/programs";
import { attempt } from "es-toolkit";

const [server, link = ""] = process.argv.slice(2);
const [, program] = attempt(server === "postgres" ? findPostgres : findRedis);
if (!program) process.exit(3);

// The link only saves time, and a checkout may be read-only.
attempt(() => {
  mkdirSync(dirname(link), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(program.path, link);
});
