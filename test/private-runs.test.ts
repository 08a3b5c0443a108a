import { deliver } from "@muster/core/runs/deliveries";
import { systemContext } from "@muster/core/runtime/system";
import type { Client } from "@muster/schema/client";
import { extractStage } from "@muster/worker/stages/extract";
import { ingestStage } from "@muster/worker/stages/ingest";
import { expect, test, vi } from "vitest";
import { issue, type Muster, startMuster } from "./support/muster.ts";
import { mail } from "./support/queue.ts";
import { attemptAt, tablesHolding } from "./support/runs.ts";
import { poolOf } from "./support/sql.ts";

const MARKER = "zanzibar";
const REQUEST = `Could you please send the ${MARKER} contract to legal by Friday?`;
/** Its urgency is unknown, so reading it gives a warning that quotes that. */
const oddMail = mail("m1", REQUEST, { urgency: MARKER });

function jsonLines(...records: (object | string)[]) {
  return Buffer.from(
    records.map((record) => (typeof record === "string" ? record : JSON.stringify(record))).join("\n"),
  );
}

function upload(as: Client, name: string, bytes: Buffer) {
  return as("run_start", { files: [{ name, content: bytes.toString("base64") }] });
}

/** As a watched folder does, so that the run is nobody's. */
async function deliverAs({ runtime }: Muster, actor: string, name: string, bytes: Buffer) {
  await deliver({ ...systemContext(runtime, "sweep"), actor }, [{ name, bytes }], { shared: false });
  runtime.dispatcher.nudge();
}

async function runsSeenBy(as: Client) {
  const reads = ["run_list", "reject_list", "warning_list", "event_list"] as const;
  return JSON.stringify(await Promise.all(reads.map((operation) => as(operation, {}))));
}

test("the name of a private file shows only to its owner, and goes when its source is forgotten", async () => {
  const muster = await startMuster();
  const ravi = await muster.join("ravi");
  await deliverAs(muster, "ravi", `${MARKER}.json`, jsonLines(oddMail, '{"title": "zanzibar'));
  await upload(ravi, `${MARKER}-again.json`, jsonLines(oddMail));
  await upload(ravi, `${MARKER}-empty.txt`, Buffer.from(" "));
  await upload(ravi, "issues.json", jsonLines(issue(1, { urgency: "odd" })));
  await muster.settled();
  expect(await runsSeenBy(ravi)).toContain(`${MARKER}.json:1: The urgency`);
  expect(await runsSeenBy(muster.api)).not.toContain(MARKER);

  await ravi("forget", { source: "mail" });
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
  expect(await runsSeenBy(ravi)).toContain("issues.json:1: The urgency");
});

test("an error that quotes private input is its owner's, as is the retry, and is forgotten with it", async () => {
  const muster = await startMuster();
  const { api, runtime } = muster;
  const ravi = await muster.join("ravi");
  await poolOf(runtime).unsafe(`
    create function refuse() returns trigger language plpgsql as
      'begin raise ''cannot audit %'', (select title from tasks where id = new.task_id); end';
    create trigger refuse before insert on audits for each row execute function refuse()`);
  const { id } = await upload(ravi, `${MARKER}.json`, jsonLines(oddMail));
  expect((await ravi("run_show", { id, wait: 60 })).error).toContain(MARKER);
  expect(await runsSeenBy(api)).not.toContain(MARKER);
  expect(JSON.stringify(await runtime.dispatcher.queues.audit.getJobs())).not.toContain(MARKER);
  await expect(api("run_retry", { id })).rejects.toMatchObject({ code: "forbidden" });

  await ravi("run_retry", { id }, { idempotencyKey: "again" });
  await ravi("run_show", { id, wait: 60 });
  await ravi("forget", { id: "m1" });
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
});

test("a cancelled import of private mail is its owner's to retry, and can be forgotten", async () => {
  const muster = await startMuster({ worker: false });
  const ravi = await muster.join("ravi");
  const eml = `From: dana@example.com\nTo: ravi@example.com\nSubject: Contract\nMessage-ID: <1@example.com>\n\n${REQUEST}`;
  const { id } = await upload(ravi, `${MARKER}.eml`, Buffer.from(eml));
  await ravi("run_cancel", { id });
  await expect(muster.api("run_retry", { id })).rejects.toMatchObject({ code: "forbidden" });
  await expect(muster.api("forget", { source: "email" })).rejects.toMatchObject({ code: "not_found" });

  expect(await ravi("forget", { source: "email" })).toMatchObject({ signals: 1 });
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
});

test("forgetting one record of a file that waits leaves the others to be triaged, or set aside", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const broken = issue(2, { kind: "nonsense" });
  const { id } = await upload(api, "day.json", jsonLines(oddMail, mail("m2", REQUEST), issue(1), broken));
  await api("task_capture", { text: `Call ${MARKER}`, source: "phone", client_key: MARKER });
  for (const which of [{ id: "m1" }, { id: "m2" }, { source: "phone" }]) {
    expect(await api("forget", which)).toMatchObject({ signals: 1 });
  }
  expect(await tablesHolding(muster, MARKER)).toEqual([]);

  muster.addWorker();
  const { counts, rejects } = await api("run_show", { id, wait: 60 });
  expect([counts, rejects]).toMatchObject([{ signals: 1, created: 1 }, [{ file: "day.json", line: 4 }]]);
  const replay = await api("reject_replay", { id: rejects[0].id });
  expect(await api("run_show", { id: replay.id, wait: 60 })).toMatchObject({ counts: { signals: 0, rejected: 1 } });
});

test.each(["ingest", "extract"])("what is forgotten while %s has it in memory is not stored again", async (late) => {
  const muster = await startMuster({ worker: false });
  const { api, runtime } = muster;
  await api("run_start", { signals: [oddMail, issue(1)] });
  for (const [agent, work] of Object.entries({ ingest: ingestStage, extract: extractStage })) {
    const attempt = await attemptAt(muster, agent);
    const finish = attempt.finish.bind(attempt);
    if (agent === late) {
      vi.spyOn(attempt, "finish").mockImplementationOnce((rest) =>
        api("forget", { id: "m1" }).then(() => finish(rest)),
      );
    }
    await work(attempt, { runtime });
  }
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
  muster.addWorker();
  await muster.settled();
  expect(await muster.tasks()).toMatchObject([{ title: issue(1).title }]);
});

test("forgetting a source erases its set-aside records, and none that only mentions it", async () => {
  const muster = await startMuster();
  const { api } = muster;
  const bad = { kind: "nonsense", title: "Refund" };
  const others = [
    { ...bad, source: "helpdesk", id: "1", labels: ["crm"] },
    { ...bad, origin: { source: "crm" }, source: "helpdesk", id: "2" },
    '{"origin": {"source": "crm"}, "source": "helpdesk", "id": "3", "title": "Refund}',
  ];
  const own = [
    { ...bad, source: "crm", id: "7", links: ["8"] },
    { ...bad, source: "crm", id: 8 },
    '{"source": "crm", "id": "9", "title": "Refund}',
  ];
  await upload(api, "crm export.json", jsonLines(...others, ...own));
  await muster.settled();
  const lines = async () => (await api("reject_list", {})).items.map(({ line }) => line).sort();

  await api("forget", { source: "crm", id: "8" });
  expect(await lines()).toEqual([1, 2, 3, 4, 6]);
  await api("forget", { source: "crm" });
  expect(await lines()).toEqual([1, 2, 3]);
});
