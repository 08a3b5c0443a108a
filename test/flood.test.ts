import { randomUUID } from "node:crypto";
import { REPEATS_KEPT } from "@muster/agents/fuse/repeats";
import { planPeople } from "@muster/core/plans/plans";
import { deliver } from "@muster/core/runs/deliveries";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { MORE_COUNTED } from "@muster/schema";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { deliveryOfSignal } from "@muster/sources";
import { BYTES_IN_A_CHUNK, RECORDS_IN_A_CHUNK } from "@muster/store/queries/deliveries";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { issue, type Muster, NOW, OWNER, startMuster } from "./support/muster.ts";
import { addHook, SECRET } from "./support/sources.ts";
import { connectionOf, poolOf } from "./support/sql.ts";

/** With its dispatcher closed, so that only the test gathers runs. */
async function withBacklog(count: number) {
  const muster = await startMuster({ worker: false });
  await muster.runtime.dispatcher.close();
  const deliveries = range(count).map(() => deliveryOfSignal(issue(randomUUID())));
  await transact(systemContext(muster.runtime, "run"), (context) => deliver(context, deliveries, { shared: true }));
  return muster;
}

function gather({ runtime }: Muster) {
  return systemContext(runtime, "run", "keyed").store.deliveries.gather(NOW);
}

/** Gathers a run as if the earlier ones were stuck, and returns the senders of its deliveries. */
async function gatherNext(muster: Muster) {
  const { sql: pool } = muster;
  await pool`update runs set enqueued_at = now() - interval '1 minute'`;
  const { runs } = await gather(muster);
  const rows = await pool`select name from deliveries where run_id = any(${runs.map(({ id }) => id)})`;
  return rows.map(({ name }) => name);
}

test("an alert goes before a backlog, and gets a run even when the rest must wait for the runs under way", async () => {
  const muster = await withBacklog(5 * SIGNALS_IN_A_RUN);
  const send = await addHook(muster, "alertmanager", () => ({ authorization: `Bearer ${SECRET}` }));
  const fire = () => send({ status: "firing", alerts: [{ status: "firing", labels: { alertname: "DiskFull" } }] });

  await fire();
  expect(await gatherNext(muster)).toContain("alertmanager");
  for (const _ of range(3)) expect(await gatherNext(muster)).toHaveLength(SIGNALS_IN_A_RUN);
  expect(await gatherNext(muster)).toEqual([]);
  await fire();
  expect(await gatherNext(muster)).toEqual(["alertmanager"]);
  await muster.sql`update runs set status = 'completed'`;
  expect(await gatherNext(muster)).toHaveLength(SIGNALS_IN_A_RUN);
});

test("runs of edits, however slow, keep no delivery waiting", async () => {
  const muster = await withBacklog(1);
  await muster.sql`
    insert into runs (mode, bulk, chunks, created_at) select 'gathered', false, 0, now() from generate_series(1, 20)`;
  expect(await gatherNext(muster)).toEqual(["tracker"]);
});

test("deliveries are dealt to branches by their number and their size", async () => {
  const muster = await withBacklog(2 * RECORDS_IN_A_CHUNK + 1);
  const { sql: pool } = muster;
  await gather(muster);
  expect(await pool`select id, chunks from runs`).toEqual([{ id: 1, chunks: 3 }]);
  expect(await pool`select run_id, chunk, count(*) from deliveries group by 1, 2 order by 2`).toEqual(
    [RECORDS_IN_A_CHUNK, RECORDS_IN_A_CHUNK, 1].map((count, chunk) => ({ run_id: 1, chunk, count })),
  );

  await pool`update deliveries set run_id = null, bytes = repeat('x', ${3 * BYTES_IN_A_CHUNK})::bytea where id <= 2`;
  // However slow this test is, the first run is still young.
  await pool`update runs set enqueued_at = now() + interval '1 minute'`;
  expect(await gather(muster)).toEqual({ deferred: true, crowded: false, runs: [] });
  await pool`update runs set status = 'completed'`;
  await gather(muster);
  expect(await pool`select chunk from deliveries where run_id = 2 order by id`).toEqual([{ chunk: 0 }, { chunk: 1 }]);
});

test("a capture that is sent in a loop is one task of bounded size, and each repeat says where it went", async () => {
  const muster = await startMuster();
  const { sql: pool } = muster;
  const send = (severity?: number) => muster.api("task_capture", { text: "Rotate the backup keys", severity });
  for (const _ of range(3)) await Promise.all(range(REPEATS_KEPT).map(() => send())).then(muster.settled);
  expect(await send(4)).toMatchObject({ task_id: "MU-1" });

  expect(await muster.tasks()).toMatchObject([{ id: "MU-1", urgency: "critical" }]);
  expect(await pool`select from signals`).toHaveLength(3 * REPEATS_KEPT + 1);
  expect(await pool`select from candidates where task_id = 1`).toHaveLength(REPEATS_KEPT + 1);
  expect(await pool`select distinct signal_id from signal_keys`).toHaveLength(REPEATS_KEPT + 1);
  const [spared] = await pool`select data ->> 'source_id' as id from candidates where task_id is null`;
  expect(JSON.stringify(await muster.api("signal_why", { id: spared.id }))).toContain("one of many repeats of MU-1");
});

test.each([
  ["nobody's", null],
  ["the planner's own", OWNER],
])("a plan reads a bounded part of a store whose tasks are all %s", async (_, assignee) => {
  const muster = await startMuster({ worker: false });
  const { runtime } = muster;
  await muster.api("task_add", { title: "Rotate the backup keys", assignee });
  await poolOf(runtime)`
    insert into tasks select (jsonb_populate_record(tasks, jsonb_build_object('id', n, 'score', n % 97))).*
    from tasks, generate_series(2, 10000) n`;
  await poolOf(runtime)`analyze tasks`;
  const [{ read }] = await transact(systemContext(runtime, "run", "keyed"), async (context) => {
    await planPeople(context, "everyone");
    return connectionOf(
      context,
    )`select seq_tup_read + idx_tup_fetch as read from pg_stat_xact_user_tables where relname = 'tasks'`;
  });
  expect(read).toBeGreaterThan(0);
  expect(read).toBeLessThan(2 * MORE_COUNTED);
});
