import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { effort } from "@muster/agents/plan/occurrences";
import { EXPORTS_AT_ONCE } from "@muster/api/export";
import * as http from "@muster/api/limits";
import { apiIsReady } from "@muster/cli/stack/address";
import { LARGEST_KIB } from "@muster/core/approvals/payload";
import { DEEPEST } from "@muster/core/operations/perform";
import { startRun } from "@muster/core/runs/progress";
import { admission, BURST_SECONDS, MOST_WAITING_RUNS } from "@muster/core/runtime/admission";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import { readSettings } from "@muster/core/settings";
import { SIGNALS_IN_A_RUN, UPLOAD_LIMIT } from "@muster/schema/operations/runs";
import { LONGEST_TEXT } from "@muster/schema/operations/task-fields";
import { RECORDS_IN_A_CHUNK } from "@muster/store/queries/deliveries";
import { range } from "es-toolkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { sparePort } from "./support/ports.ts";
import { repository, spawnMuster } from "./support/processes.ts";
import { addGithubHook, githubEvent, githubIssue } from "./support/sources.ts";
import { connectionOf } from "./support/sql.ts";

const { MEBIBYTE } = http;
const defaults = readSettings({});

const post = (muster: Muster, path: string, body: object) =>
  muster.fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** With no `Content-Length`. */
function inChunks(muster: Muster, content: FormData | Blob) {
  const { body, headers } = new Response(content);
  return muster.fetch("/runs", { method: "POST", headers: Object.fromEntries(headers), body, duplex: "half" });
}

test("the manual states the limits that the code has", () => {
  const page = readFileSync(join(repository, "docs/limits.md"), "utf8");
  const stated = [...page.matchAll(/^\|[^|]+\| ([\d,]+)( MiB)?/gm)].map(
    ([, number, mebibytes]) => Number(number.replaceAll(",", "")) * (mebibytes ? MEBIBYTE : 1),
  );
  expect(stated).toEqual([
    ...[
      http.HEAD_LIMIT / 1024,
      http.BODY_LIMIT,
      UPLOAD_LIMIT,
      http.HOOK_LIMIT,
      http.MOST_JSON_VALUES,
      DEEPEST,
      SIGNALS_IN_A_RUN,
    ],
    ...[LONGEST_TEXT, LARGEST_KIB, effort.maxIterations],
    ...[defaults.rateLimit, BURST_SECONDS, defaults.backlogLimit, MOST_WAITING_RUNS],
    ...[http.LARGE_BODIES_AT_ONCE, EXPORTS_AT_ONCE],
  ]);
});

test("an API with little memory refuses each request that is past a limit, and takes the largest that is not", async () => {
  const muster = await startMuster({ worker: false });
  const port = await sparePort();
  const url = `http://127.0.0.1:${port}`;
  spawnMuster(["api"], { ...muster.env, MUSTER_PORT: String(port), NODE_OPTIONS: "--max-old-space-size=512" });
  await eventually(async () => expect(await apiIsReady(url)).toBe(true));
  const filled = (size: number, filler: string) => filler.repeat(Math.floor((size - 100) / filler.length));
  const form = (count: number, size: number) => {
    const data = new FormData();
    for (const _ of range(count)) data.append("files", new Blob([Buffer.alloc(size, "\n")]), "notes");
    return data;
  };
  const cases: [string, () => string | FormData, number, RegExp][] = [
    ["/capture", () => `{"text": "${"a".repeat(http.BODY_LIMIT)}"}`, 413, /8 MiB/],
    ["/runs", () => " ".repeat(UPLOAD_LIMIT + 1), 413, /64 MiB/],
    ["/runs", () => form(2, 33 * MEBIBYTE), 413, /64 MiB/],
    ["/runs", () => form(SIGNALS_IN_A_RUN + 1, 1), 400, /1000/],
    ["/hooks/github", () => " ".repeat(http.HOOK_LIMIT + 1), 413, /25 MiB/],
    ["/runs", () => `{"files": [${filled(UPLOAD_LIMIT, "{},")}{}]}`, 413, /values/],
    ["/runs", () => `{"signals": ${filled(MEBIBYTE, "[")}`, 413, /values/],
    ["/mcp", () => `[${filled(http.BODY_LIMIT, "0,")}0]`, 413, /values/],
    ["/runs", () => `{"files": [${"0,".repeat(http.MOST_JSON_VALUES - 10)}0]}`, 400, /files/],
    ["/runs", () => `{"signals": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, 400, /nested/],
    ["/approvals", () => `{"kind": "a", "title": "a", "payload": "${"a".repeat(LARGEST_KIB * 1024)}"}`, 413, /KiB/],
    [
      "/capture",
      () => `{"text": "${filled(http.BODY_LIMIT, '[{\\"a\\",\\u0000\\ud800 ')}", "severity": 4}`,
      201,
      /MU-1/,
    ],
    ["/runs", () => `{"files": [{"name": "notes", "content": "${filled(UPLOAD_LIMIT, "YWEg")}"}]}`, 202, /R-/],
  ];
  for (const [path, make, status, message] of cases) {
    const body = make();
    const type = typeof body === "string" && { "content-type": "application/json" };
    const headers = { authorization: `Bearer ${muster.token}`, ...type };
    const response = await fetch(url + path, { method: "POST", headers, body });
    expect.soft([path, response.status, await response.text()]).toEqual([path, status, expect.stringMatching(message)]);
  }
});

test("large bodies wait their turn, while small ones and other routes go on", async () => {
  const muster = await startMuster({ worker: false });
  const headers = {
    authorization: `Bearer ${muster.token}`,
    "content-type": "application/json",
    expect: "100-continue",
  };
  const stalled = range(2).map(() =>
    request(`${muster.url}/runs`, { method: "POST", headers: { ...headers, "content-length": UPLOAD_LIMIT } }).on(
      "error",
      () => {},
    ),
  );
  const hangUp = () => stalled.map((upload) => upload.destroy());
  onTestFinished(hangUp);
  await Promise.all(stalled.map((upload) => once(upload, "continue")));
  const text = "log line\n".repeat(200_000);
  const large = () => post(muster, "/runs", { signals: [issue(1, { body: text })] });

  await eventually(async () => expect((await large()).headers.get("retry-after")).toBe("1"));
  const form = new FormData();
  form.set("file", new Blob([text]), "notes");
  for (const body of [form, new Blob([JSON.stringify({ files: [text] })], { type: "application/json" })]) {
    expect((await inChunks(muster, body)).status).toBe(503);
  }
  expect((await inChunks(muster, new Blob(['{"signals": []}'], { type: "application/json" }))).status).toBe(202);
  expect((await post(muster, "/runs", { signals: [issue(2)] })).status).toBe(202);
  expect((await post(muster, "/capture", { text })).status).toBe(201);
  hangUp();
  await eventually(async () => expect((await large()).status).toBe(202));
  expect((await inChunks(muster, form)).status).toBe(202);
});

test("a body of no declared length takes room as it arrives", async () => {
  const muster = await startMuster({ worker: false });
  const headers = { authorization: `Bearer ${muster.token}`, "content-type": "application/json" };
  const spaces = Buffer.alloc(http.BODY_LIMIT, " ");
  const stalled = range(http.LARGE_BODIES_AT_ONCE / http.BODY_LIMIT + 1).map(() =>
    request(`${muster.url}/capture`, { method: "POST", headers }).on("error", () => {}),
  );
  const hangUp = () => stalled.map((upload) => upload.destroy());
  onTestFinished(hangUp);
  for (const upload of stalled) upload.write(spaces);

  const [refusal] = await Promise.any(stalled.map((upload) => once(upload, "response")));
  expect([refusal.statusCode, refusal.headers["retry-after"]]).toEqual([503, "1"]);
  hangUp();
  const text = " ".repeat(http.BODY_LIMIT - 100);
  await eventually(async () => expect(await (await post(muster, "/capture", { text })).text()).toContain("blank"));
});

test("what an upload unzips to is stored as it comes, and not held", async () => {
  const { runtime } = await startMuster({ worker: false });
  await transact(systemContext(runtime, "run"), async (context) => {
    const stored: number[] = [];
    async function* parts() {
      for (const _ of range(4)) {
        yield { name: "part", bytes: Buffer.from("{}"), records: RECORDS_IN_A_CHUNK };
        stored.push((await connectionOf(context)`select from deliveries`).length);
      }
    }
    await startRun(context, { parts: parts() });
    expect(stored).toEqual([0, 1, 2, 3]);
    expect(await connectionOf(context)`select chunks, bulk from runs`).toEqual([{ chunks: 4, bulk: true }]);
  });
});

test("values are counted outside strings, whatever those escape", () => {
  const commas = ",".repeat(http.MOST_JSON_VALUES + 1);
  for (const text of [commas, `"${commas}`, `\\\\"${commas}`]) http.refuseCrowdedJson(JSON.stringify([text]));
  expect(() => http.refuseCrowdedJson(`["\\\\"${commas}]`)).toThrow(/values/);
});

test("a member who calls too fast is told how long to wait, and holds up nobody else", async () => {
  const muster = await startMuster({ worker: false, env: { MUSTER_RATE_LIMIT: "1" } });
  const bot = await muster.join("bot", "agent");
  const answers = await Promise.all(range(100).map(() => post(muster, "/capture", { text: "Again" })));
  const refused = answers.filter(({ status }) => status !== 201);
  expect(new Set(refused.map(({ status, headers }) => `${status} ${headers.get("retry-after")}`))).toEqual(
    new Set(["429 1"]),
  );
  expect(await muster.sql`select from deliveries`).toHaveLength(answers.length - refused.length);
  expect(await bot("member_me", {})).toMatchObject({ name: "bot" });
});

test("the default rate lets 10,000 calls a second through for good", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const admit = admission(undefined as never, defaults);
  const second = (calls: number) => {
    for (const _ of range(calls)) admit("bot", "task_capture", { severity: 3 });
    vi.advanceTimersByTime(1000);
  };
  for (const _ of range(25)) second(10_000);
  expect(() => second(defaults.rateLimit * BURST_SECONDS + 10)).toThrow(/calls a second/);
});

test("cancelling a run makes room in the backlog", async () => {
  const muster = await startMuster({ worker: false, env: { MUSTER_BACKLOG_LIMIT: "4" } });
  const { id } = await muster.api("run_start", { signals: Array.from({ length: 1000 }, (_, id) => issue(id)) });
  const capture = async () => (await post(muster, "/capture", { text: "Renew the permits" })).status;
  await eventually(async () => expect(await capture()).toBe(503));
  await muster.sql`delete from deliveries where name <> 'signals'`;
  await muster.api("run_cancel", { id });
  await eventually(async () => expect(await capture()).toBeLessThan(300));
});

test("a full backlog turns away only what can wait, and the CLI goes on once it has drained", async () => {
  const muster = await startMuster({ worker: false, env: { MUSTER_BACKLOG_LIMIT: "3" } });
  const sendHook = await addGithubHook(muster);
  await eventually(async () => {
    const response = await post(muster, "/capture", { text: "Renew the permits" });
    expect([response.status, response.headers.get("retry-after")]).toEqual([503, "5"]);
  });
  await expect(muster.api("run_start", { signals: [issue(1)] })).rejects.toThrow(/not stored/);
  expect(await muster.api("task_capture", { text: "Checkout is down", severity: 3 })).toMatchObject({
    task_id: "MU-1",
  });
  expect((await sendHook(githubEvent({ action: "opened", issue: githubIssue(1) }))).status).toBe(200);

  const { output, ended } = spawnMuster(["capture", "Order the zebra stickers"], muster.env);
  await eventually(() => expect(output.stderr).toContain("Waiting to try again"));
  muster.addWorker();
  expect(await ended).toMatchObject({ code: 0 });
  await muster.settled();
  expect((await muster.tasks()).filter(({ title }) => title.includes("zebra"))).toHaveLength(1);
});
