import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { SIGNALS_IN_A_RUN } from "@muster/schema/operations/runs";
import { chunk, range } from "es-toolkit";
import { cliEntry } from "./deployment.ts";
import { line, type Measure, milliseconds } from "./measure.ts";
import type { Rig } from "./rig.ts";
import { sampleAlertsDuring } from "./urgent-capture.ts";

const OUTAGE = "Checkout is down, customers get 502 errors on every payment";

/** Each gives the copy of that number. */
const copies: Record<string, (number: number) => object> = {
  "chat, by one person": () => ({ kind: "message", body: OUTAGE, author: "ravi" }),
  "chat, each by another": (number) => ({ kind: "message", body: OUTAGE, author: `customer${number}` }),
  "one thread": () => ({ kind: "message", body: OUTAGE, author: "ravi", thread: "0" }),
  "private mail": () => ({ kind: "email", title: "Outage", body: OUTAGE, author: "ravi@shop.test", private: true }),
  notes: () => ({ body: OUTAGE }),
  "one alert group": () => ({ kind: "alert", title: OUTAGE, group: "checkout" }),
  "issues by one reporter": () => ({ kind: "issue", title: OUTAGE, author: "ravi" }),
  "alerts in no group": () => ({ kind: "alert", title: OUTAGE }),
};

async function triageCopies(rig: Rig, copy: (number: number) => object, count: number): Promise<[number, number]> {
  await using muster = await rig.deploy();
  const first = Date.now() - count * 100;
  const signals = range(count).map((id) => ({ source: "flood", id, at: new Date(first + id * 100), ...copy(id) }));
  const ms = await milliseconds(async () => {
    for (const some of chunk(signals, SIGNALS_IN_A_RUN)) {
      await muster.ended(await muster.api("run_start", { signals: some }));
    }
  });
  const [{ placed, tasks }] = await muster.sql<[{ placed: number; tasks: number }]>`
    select count(task_id)::int as placed, count(distinct task_id)::int as tasks from candidates where data ->> 'source' = 'flood'`;
  if (placed !== count) throw new Error(`Only ${placed} of ${count} copies are in a task.`);
  return [ms, tasks];
}

export const copyGrowth: Measure = async function* (rig) {
  for (const [name, copy] of Object.entries(copies)) {
    const [[few], [many, tasks]] = [await triageCopies(rig, copy, 1000), await triageCopies(rig, copy, 10_000)];
    yield line`${name}: 1,000 in ${few} ms, and 10,000 in ${many} ms, ${many / few}×; tasks: ${tasks}`;
  }
};

/** Every other sentence is an action item. */
function transcriptOf(bytes: number): string {
  const [speakers, things] = [
    ["Mina", "Ravi", "Priya"],
    ["billing report", "search dashboard", "partner contract", "audit checklist", "mobile roadmap"],
  ];
  let text = "WEBVTT\n\n";
  for (let turn = 0; text.length < bytes; turn++) {
    const [from, to] = [turn, turn + 1].map((half) => new Date(half * 500).toISOString().slice(11, -1));
    const said =
      turn % 2
        ? `I will update the ${things[turn % things.length]} for account ${turn} by Friday.`
        : "That is roughly where we stand on this topic at the moment, I think.";
    text += `${from} --> ${to}\n<v ${speakers[turn % speakers.length]}>${said}</v>\n\n`;
  }
  return text;
}

export const longTranscript: Measure = async function* (rig) {
  await using muster = await rig.deploy();
  const file = join(rig.home, "meeting.vtt");
  writeFileSync(file, transcriptOf(10 * 2 ** 20));
  const env = { MUSTER_URL: muster.url, MUSTER_TOKEN: muster.token, MUSTER_HOME: rig.home };
  const running = promisify(execFile)(process.execPath, [cliEntry, "run", file, "--json"], { env });
  const [ms, samples] = await Promise.all([milliseconds(() => running), sampleAlertsDuring(muster, running)]);
  const [ranked, planned] = [samples.map((it) => it.ranked), samples.map((it) => it.planned)];
  yield line`The slowest of ${samples.length} critical captures meanwhile: ranked in ${Math.max(...ranked)} ms, planned in ${Math.max(...planned)} ms`;
  yield line`A transcript of 10 MB became ${JSON.parse((await running).stdout).counts.created} tasks in ${ms / 1000} s; ${muster.memory()}`;
};
