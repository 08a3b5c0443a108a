import { systemContext } from "@muster/core/runtime/system";
import { announcePlans } from "@muster/core/webhooks/morning";
import type { Client } from "@muster/schema/client";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { add, ids, mail } from "./support/queue.ts";
import { SIGNING_SECRET, startReceiver } from "./support/receiver.ts";
import { tablesHolding } from "./support/runs.ts";

const MARKER = "zanzibar";
const REQUEST = `Could you please send the ${MARKER} contract to legal by Friday?`;

async function allSeenBy(as: Client) {
  const listed = await as("task_list", { all: true });
  const answers = await Promise.all([
    ...ids(listed).map((id) => as("task_why", { id })),
    ...[MARKER, "anziba", "contract"].map((q) => as("task_search", { q })),
    ...(["task_next", "task_digest", "inbox", "event_list"] as const).map((operation) => as(operation, {})),
    as("signal_why", { id: "m1" }).catch(() => null),
  ]);
  return JSON.stringify([listed, answers]).toLowerCase();
}

test("private mail shows for nobody else, also once it is linked to or merged into a shared task", async () => {
  const { api, run, join, settled } = await startMuster();
  const ravi = await join("ravi");
  await run([mail("m1", REQUEST, { to: ["ravi"] })], ravi);
  const shared = await add(api, "Send the contract to legal");
  await ravi("task_edit", { id: "MU-1", add_labels: [MARKER] });
  await ravi("task_plan", { id: "MU-1", subtasks: [{ title: `Find the ${MARKER} draft` }] });
  const forMina = { id: "MU-1", subtasks: [{ title: "Sign it", assignee: "mina" }] };
  await expect(ravi("task_plan", forMina)).rejects.toThrow(/mina could not see it/);
  await ravi("task_comment", { id: "MU-1", text: `About ${MARKER}` });
  await ravi("task_link", { id: shared, to: "MU-1", kind: "related" });
  await expect(ravi("task_depend", { id: shared, on: "MU-1" })).rejects.toMatchObject({ code: "conflict" });
  await expect(ravi("task_merge", { id: shared, into: "MU-1" })).rejects.toMatchObject({ code: "conflict" });
  await expect(api("task_claim", { id: "MU-1" })).rejects.toMatchObject({ code: "not_found" });
  expect(await allSeenBy(api)).not.toContain(MARKER);

  expect(await ravi("task_merge", { id: "MU-1", into: shared })).toMatchObject({ blocked_by: [], labels: [] });
  await settled();
  expect(await allSeenBy(api)).not.toContain(MARKER);
  expect(ids(await api("task_search", { q: MARKER }))).toEqual([]);
  expect(await allSeenBy(ravi)).toContain(MARKER);
  expect(await ravi("task_unmerge", { id: "MU-1" })).toMatchObject({
    private: true,
    labels: [MARKER],
    blocked_by: ["MU-3"],
  });
});

test("sharing a task shows it and its quote, and not the mail's other tasks", async () => {
  const { api, run, join, tasks } = await startMuster();
  const ravi = await join("ravi");
  await run([mail("m1", `${REQUEST}\n\nThe weather was fine.\n\nAlso, please book the venue for the spring offsite.`)]);
  const venue = (await tasks()).find(({ title }) => title.includes("venue"))?.id ?? "";
  expect(await api("task_share", { id: venue })).toMatchObject({ private: false });
  expect(await ravi("task_show", { id: venue })).toMatchObject({
    signals: [{ quote: expect.stringContaining("venue") }],
  });
  expect(ids(await ravi("task_search", { q: "offsite" }))).toEqual([venue]);
  expect(await allSeenBy(ravi)).not.toContain(MARKER);
});

test("forgetting a source leaves its words in no table, and what else a task had", async () => {
  const muster = await startMuster();
  const { api, run, settled } = muster;
  const event = {
    source: "crm",
    id: "e1",
    kind: "event",
    title: `${MARKER} call`,
    start: "2027-01-04T14:00:00Z",
    end: "2027-01-04T15:00:00Z",
    attendees: ["mina"],
  };
  await run([
    issue(1, {
      source: "crm",
      title: `Export for ${MARKER} leaves out archived orders`,
      assignee: "mina",
      labels: [MARKER],
    }),
    issue(2, {
      source: "crm",
      title: `Refund button overlaps the footer on small phones in ${MARKER}`,
      assignee: "mina",
    }),
    issue(3, { title: "Avatars are blurry" }),
    mail("m1", REQUEST, { source: "crm" }),
    event,
    { source: "crm", id: "bad", title: MARKER, kind: "nonsense" },
  ]);
  const idOf = async (q: string) => ids(await api("task_search", { q }))[0] ?? "";
  const [exported, refund, avatars] = [await idOf("archived"), await idOf("refund"), await idOf("avatars")];
  await api("task_merge", { id: avatars, into: exported });
  const waiting = await add(api, "Close the books", { blocked_by: [refund] });
  await api("task_edit", { id: refund, urgency: "high" }, { idempotencyKey: "once" });
  await settled();
  const receiver = await startReceiver();
  await api("webhook_add", { name: "plans", url: receiver.url, types: ["plan.announced"], secret: SIGNING_SECRET });
  await announcePlans(systemContext(muster.runtime, "sweep"));
  expect(JSON.stringify(await muster.sql`select data from events where type = 'plan.announced'`)).toContain(MARKER);
  expect(await tablesHolding(muster, MARKER)).toEqual(expect.arrayContaining(["plans", "merges", "rejects", "events"]));

  await expect((await muster.join("ravi"))("forget", { source: "crm" })).rejects.toMatchObject({ code: "forbidden" });
  expect(await api("forget", { source: "crm" })).toEqual({ signals: 4, tasks_erased: 2, tasks_changed: 1 });
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
  await settled();
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
  expect(await api("task_show", { id: exported })).toMatchObject({ title: "Avatars are blurry" });
  expect(ids(await api("task_next", {}))).toContain(waiting);
});

test("forgetting a task that was added by hand erases the title that a merge passed on", async () => {
  const muster = await startMuster();
  await muster.run([issue(1)]);
  const { id, signals } = await muster.api("task_add", { title: `Call ${MARKER}` });
  await muster.api("task_merge", { id, into: "MU-1" });
  await muster.api("forget", { id: signals[0]?.id });
  await muster.settled();
  expect(await tablesHolding(muster, MARKER)).toEqual([]);
});
