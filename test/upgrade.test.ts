import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { HOUR } from "@muster/schema";
import { connectPostgres } from "@muster/store/connect";
import { expect, inject, test } from "vitest";
import { contentsOf } from "./fixtures/contents.ts";
import { createDatabase } from "./support/databases.ts";
import { startMuster } from "./support/muster.ts";
import { ids } from "./support/queue.ts";
import { githubEvent, githubIssue, sign } from "./support/sources.ts";

const fixtures = join(import.meta.dirname, "fixtures");
const read = (name: string) => readFileSync(join(fixtures, name), "utf8");

async function load(dump: string) {
  const databaseUrl = await createDatabase(inject("databaseUrl"), `upgrade_${crypto.randomUUID().slice(0, 8)}`);
  const sql = connectPostgres(databaseUrl, { max: 1 });
  await sql.unsafe(dump).finally(() => sql.end());
  return databaseUrl;
}

test.each(globSync("store-*.sql", { cwd: fixtures }))(
  "%s migrates, reads as it did, and goes on working",
  async (name) => {
    const muster = await startMuster({ worker: false, env: { MUSTER_DATABASE_URL: await load(read(name)) } });
    const { api } = muster;
    const before = JSON.parse(read(name.replace(/sql$/, "json")));
    expect(await contentsOf(api)).toMatchObject(before);

    // Its receiver is long gone, and its port may be another program's.
    await api("webhook_remove", { name: "ci" });
    muster.advance(HOUR);
    const body = JSON.stringify(githubEvent({ action: "opened", issue: githubIssue(2) }));
    const headers = { "x-hub-signature-256": `sha256=${sign(body)}` };
    expect((await fetch(`${muster.url}/hooks/github`, { method: "POST", headers, body })).status).toBe(200);
    expect(await api("task_capture", { text: "Checkout returns 500", client_key: "checkout" })).toMatchObject({
      duplicate: true,
    });
    const [survivor] = ids(await api("task_search", { q: "blurry" }));
    const [merged] = (await api("task_why", { id: survivor })).merges;
    expect(await api("task_unmerge", { id: merged.id })).toMatchObject({ title: "Profile pictures look fuzzy" });
    muster.addWorker();
    expect(await api("run_show", { id: (await api("run_start", { full: true })).id, wait: 60 })).toMatchObject({
      status: "completed",
    });
    await muster.settled();
    for (const q of ["blurry", "parking", "Coupon"]) expect(ids(await api("task_search", { q }))).not.toEqual([]);
    expect(await muster.tasks()).toHaveLength(before.tasks.length + 3);
  },
);
