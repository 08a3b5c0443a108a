import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { connect, overHttp } from "./support/mcp.ts";
import { issue, type Muster, startMuster } from "./support/muster.ts";
import { poolOf } from "./support/sql.ts";

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value));

/** Long, and costly in each way: wide characters, and quotes that are escaped twice. */
const heavy = (length: number) => '導出"遺漏\\'.repeat(length).slice(0, length);

async function asAgent(muster: Muster) {
  return connect(overHttp(muster.url, (await muster.join("coder", "agent")).token));
}

/** Copies of one task's row: far quicker than a run, and the same to every reader. */
async function fillWithCopies({ runtime }: Muster, id: number, total: number) {
  await poolOf(runtime)`
    insert into tasks select copy.* from tasks, generate_series((select max(id) + 1 from tasks), ${total}) as number,
      jsonb_populate_record(tasks, jsonb_build_object('id', number)) as copy
    where tasks.id = ${id}`;
  await poolOf(runtime)`update team set last_task_id = ${total}`;
  await poolOf(runtime)`analyze tasks`;
}

test("the list of tools for a write token fits in 14 KB", async () => {
  const { client } = await asAgent(await startMuster({ worker: false }));
  const listed = await client.listTools();
  expect(listed.tools).toHaveLength(28);
  expect(bytesOf(listed)).toBeLessThanOrEqual(14_000);
});

test("no default answer passes 8 KB with 10,000 wordy tasks, and paging misses none", async () => {
  const muster = await startMuster({ worker: false });
  const { api } = muster;
  const { call, result, client } = await asAgent(muster);
  const labels = range(100).map((n) => n + heavy(190));
  await api("task_add", { title: `Export ${heavy(490)}`, assignee: "coder" });
  await fillWithCopies(muster, 1, 10_000);
  for (const n of range(1, 41)) {
    await api("goal_add", { title: heavy(300), why: heavy(2000), parent: n > 1 ? `G-${n - 1}` : null });
    await api("task_edit", { id: `MU-${n}`, description: heavy(10_000), labels });
    await api("goal_link", { task: `MU-${n}`, goal: `G-${n}` });
    await api("member_add", { name: `agent-${n}`, kind: "agent", tools: n % 20 ? [] : labels });
    await call("task_comment", { id: "MU-40", text: heavy(5000) });
    await call("approval_request", { kind: "deploy", title: heavy(300), payload: { n, diff: heavy(50_000) } });
  }

  const id = "MU-40";
  const calls = {
    ...{ task_search: { q: "export" }, task_show: { id }, task_claim: { id }, task_done: { id } },
    ...{ approval_status: { id: "AP-1" }, goal_show: { id: "G-20" }, task_add: { text: `Export ${heavy(9000)}` } },
    task_plan: { id: "MU-39", subtasks: range(10).map((n) => ({ title: n + heavy(400) })) },
  };
  const reads = (await client.listTools()).tools.filter(({ annotations }) => annotations?.readOnlyHint);
  for (const [name, given] of Object.entries({
    ...Object.fromEntries(reads.map(({ name }) => [name, {}])),
    ...calls,
  })) {
    const answer = await result(name, given);
    expect(answer.isError, `${name}: ${answer.content[0].text}`).toBeUndefined();
    expect(bytesOf(answer), name).toBeLessThanOrEqual(8000);
  }

  const names: string[] = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await call("agent_list", { q: "agent-", cursor });
    names.push(...page.items.map(({ name }) => name));
    cursor = page.next_cursor;
  }
  expect(names).toEqual(range(1, 41).map((n) => `agent-${n}`));
});

test("a 5 MB description and 200 sources are cut to 8 KB, and can be read on in parts", async () => {
  const muster = await startMuster();
  const { call, result } = await asAgent(muster);
  const body = range(250_000)
    .map((n) => `${n} "job" 🚀 ended\n`)
    .join("")
    .trim();
  await muster.run([issue(1, { body })]);
  await muster.settled();
  for (const n of range(200)) {
    await muster.api("task_capture", { text: `Disk ${n} is full. ${heavy(300)}`, client_key: "disk" });
  }
  await muster.settled();
  expect((await muster.api("task_show", { id: "MU-2" })).signals).toHaveLength(200);
  for (const id of ["MU-1", "MU-2"]) expect(bytesOf(await result("task_show", { id }))).toBeLessThanOrEqual(8000);
  expect((await call("task_show", { id: "MU-1" })).description).toMatch(/^0 "job".{1000,}more characters\]$/s);
  expect((await call("task_show", { id: "MU-2" })).more_signals).toBeGreaterThan(150);

  const read = (cursor?: string) => call("task_show", { id: "MU-1", field: "description", cursor });
  const first = await read();
  const text = first.part + (await read(first.next_cursor)).part;
  expect(text).toBe(body.slice(0, Math.max(text.length, 5000)));
  expect(await read(String(body.length - 5))).toMatchObject({ part: "ended", next_cursor: null });
});
