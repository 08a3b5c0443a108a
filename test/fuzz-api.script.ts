import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { populate } from "./fixtures/populate.ts";
import { type Muster, startMuster } from "./support/muster.ts";
import { scratchFolder } from "./support/processes.ts";

const { SCHEMATHESIS = "schemathesis", SEED = "1", EXAMPLES = "50" } = process.env;
const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";
const TAKE_ADDRESSES = ["POST /sources", "POST /webhooks"];
/** The one never ends, and Schemathesis cannot write the body of the other. */
const STREAMS = ["GET /events/stream", "POST /restore"];
const REVOKES = "DELETE /tokens/{id}";

async function fuzz({ url, token }: Muster, filter: "include" | "exclude", routes: string[]) {
  const flags = [
    ...routes.map((route) => `--${filter}-name=${route}`),
    ...[`--header=Authorization: Bearer ${token}`, `--checks=${CHECKS}`, "--phases=coverage,fuzzing"],
    ...[`--seed=${SEED}`, `--max-examples=${EXAMPLES}`, "--max-redirects=0", "--request-timeout=60"],
    ...["--continue-on-failure", "--suppress-health-check=all", "--warnings=off", "--generation-database=none"],
  ];
  const run = spawn(SCHEMATHESIS, ["run", `${url}/openapi.json`, ...flags], { cwd: scratchFolder(), stdio: "inherit" });
  expect.soft(await once(run, "exit")).toEqual([0, null]);
}

test("no request gets a 500 or an answer that the document does not describe, and none fails a run", async () => {
  const muster = await startMuster();
  await populate(muster);
  await fuzz(muster, "exclude", [...TAKE_ADDRESSES, ...STREAMS, REVOKES]);
  await muster.settled();
  expect(await muster.sql`select error from runs where status = 'failed'`).toEqual([]);
});

// Only a worker calls out, so the addresses that are made up here are never used.
test("nor does one that sets an address or revokes a token", async () => {
  const muster = await startMuster({ worker: false });
  await fuzz(muster, "include", TAKE_ADDRESSES);
  await fuzz(muster, "include", [REVOKES]);
});
