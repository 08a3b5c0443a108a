import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { eventually, startMuster } from "../support/muster.ts";
import { cli, scratchFolder, spawnMuster } from "../support/processes.ts";
import { mail } from "../support/sources.ts";

test("an mbox that was stopped with Ctrl-C goes on where it was, and only its recent requests become tasks", async () => {
  const [muster, home] = [await startMuster({ worker: false }), scratchFolder()];
  const old = range(3300).map((id) => mail(id, `Lease ${id}`, `Could you sign lease ${id}?`, "1 Mar 2024 08:00 +0000"));
  const recent = mail(9999, "Budget", "Could you send the quarterly budget by Friday?");
  const path = join(home, "all.mbox");
  writeFileSync(path, [...old, recent].map((text) => `From ravi Fri Mar  1 08:00:00 2024\n${text}\n`).join(""));
  const [env, imports] = [{ ...muster.env, MUSTER_HOME: home }, join(home, "imports")];

  // With no worker, the command sends three runs and then waits.
  const { child, ended } = spawnMuster(["run", path], env);
  const bookmarks = () => (existsSync(imports) ? readdirSync(imports) : []);
  await eventually(() => expect(readFileSync(join(imports, bookmarks().join()), "utf8").match(/\n/g)).toHaveLength(3));
  child.kill("SIGINT");
  await ended;

  muster.addWorker();
  const run = (await cli(["run", path, "--json"], env)).json();
  expect(run).toMatchObject({
    run_ids: ["R-1", "R-2", "R-3", expect.any(String)],
    counts: { signals: 3301, duplicates: 0 },
  });
  expect(await muster.tasks()).toMatchObject([{ title: "Send the quarterly budget" }]);
  expect(bookmarks()).toEqual([]);
});
