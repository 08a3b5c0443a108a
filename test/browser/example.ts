import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startMuster } from "../support/muster.ts";
import { repository } from "../support/processes.ts";

/** A store with the example day in it, a little before that day begins. */
export async function startExample() {
  const muster = await startMuster();
  muster.advance(-10 * 60_000);
  for (const name of ["ravi", "theo", "sofia", "jonas"]) await muster.api("member_add", { name });
  const folder = join(repository, "examples");
  const files = readdirSync(folder).map((name) => ({ name, content: readFileSync(join(folder, name), "base64") }));
  await muster.api("run_start", { files });
  await muster.settled();
  return muster;
}
