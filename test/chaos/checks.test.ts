import { expect, onTestFinished, test } from "vitest";
import { eventually, startMuster } from "../support/muster.ts";
import { checks, violationsOf } from "./checks.ts";
import { prepareTeam, sendOver, settle } from "./ordeal.ts";

/** For each check, harm of the kind that it is there to find. */
const harms: Record<keyof typeof checks, string> = {
  "every issue is stored once, in its newest version, and is one task of that title":
    "delete from signals where source_id = 'SHOP-1'",
  "every capture and added task is stored once, and is in one task":
    "update candidates set task_id = null where signal_id = (select min(id) from signals where source = 'capture')",
  "every capture under a key is counted once": "update captures set occurrences = occurrences + 1",
  "runs took in as many signals as were acknowledged, and set none aside":
    "insert into tallies select * from tallies where agent = 'ingest' limit 1",
  "no task is empty, or holds two issues": "update candidates set task_id = 1 where task_id = 2",
  "no task was held twice: each that was claimed was claimed and closed once, by that agent": `
    insert into events (type, at, actor, interface, task_id, data)
    select type, at, 'a rival', interface, task_id, data from events where type = 'task.claimed' limit 1`,
  "every run completed once, and left nothing behind": "update runs set status = 'running' where id = 1",
  "the journal has no gap": "delete from events where position = 2",
  "replaying the journal gives each task's state": "update tasks set status = 'dismissed' where id = 1",
  "every task has the audit and the score that it would get now": "update tasks set score = score + 1 where id = 1",
  "every shared event reached the receiver, signed and in order": `
    insert into events (position, type, at, interface, data)
    select max(position) + 1, 'task.done', now(), 'run', '{}' from events`,
};

test("each check of the chaos run passes on a sound store, and fails on a harmed one", async () => {
  const muster = await startMuster({ worker: false, env: { MUSTER_CLOCK_OFFSET_MS: "0" } });
  const worker = muster.addWorker();
  const { traffic, runAgents, receiver } = await prepareTeam([muster.url], muster.token, "checks");
  onTestFinished(() => receiver[Symbol.dispose]());
  const { ledger } = traffic;
  await sendOver(0, traffic.plan(100));
  const claimed = new AbortController();
  await Promise.all([
    runAgents(ledger, claimed.signal),
    eventually(() => expect(ledger.claims).not.toEqual([])).finally(() => claimed.abort()),
  ]);
  await settle(muster.runtime);
  await worker.stop();

  const evidence = { runtime: muster.runtime, ledger, receiver };
  for (const [rule, check] of Object.entries(checks)) {
    expect(await violationsOf(check, evidence), rule).toEqual([]);
    const afterHarm = (sql) => sql.unsafe(harms[rule]).then(() => check(sql, evidence));
    expect(await violationsOf(afterHarm, evidence), rule).not.toEqual([]);
  }
});
