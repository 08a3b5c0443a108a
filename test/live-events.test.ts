import { startApi } from "@muster/api";
import { record } from "@muster/core/journal/journal";
import { transact } from "@muster/core/runtime/context";
import { systemContext } from "@muster/core/runtime/system";
import type { JournalEvent } from "@muster/schema";
import { range } from "es-toolkit";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { expect, onTestFinished, test } from "vitest";
import { eventually, issue, type Muster, startMuster } from "./support/muster.ts";
import { sparePort } from "./support/ports.ts";
import { cli, spawnMuster } from "./support/processes.ts";

async function connect(url: string, token: string, query = "", headers = {}) {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const { signal } = leaving;
  return fetch(`${url}/events/stream${query}`, { headers: { authorization: `Bearer ${token}`, ...headers }, signal });
}

function collect({ body }: Response) {
  const events: JournalEvent[] = [];
  const write = ({ id, data }: { id?: string; data: string }) => {
    events.push(JSON.parse(data));
    expect(id).toBe(String(events.at(-1)?.position));
  };
  const ended = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write }))
    .then(
      () => "ended",
      () => "broken",
    );
  return { events, ended };
}

const follow = async (...request: Parameters<typeof connect>) => collect(await connect(...request));
const alarm = ({ api }: Muster, text: string) => api("task_capture", { text, severity: 4 });
const journal = async ({ api }: Muster) => (await api("event_list", { limit: 1000 })).items;

test("a follower gets what happens after it connected, and can resume by header or by cursor", async () => {
  const muster = await startMuster({ worker: false });
  await alarm(muster, "Checkout is down");
  const before = (await journal(muster)).length;
  const live = await follow(muster.url, muster.token);
  await Promise.all([alarm(muster, "The backup disk is full"), alarm(muster, "Login mails bounce")]);
  const all = await journal(muster);
  await eventually(() => expect(live.events).toEqual(all.slice(before)));

  const byCursor = await follow(muster.url, muster.token, "?cursor=0");
  const byHeader = await follow(muster.url, muster.token, "?cursor=0", { "last-event-id": "2" });
  const ofTask = await follow(muster.url, muster.token, "?cursor=0&task=MU-2");
  await eventually(() => {
    expect(byCursor.events).toEqual(all);
    expect(byHeader.events).toEqual(all.slice(2));
    expect(ofTask.events).toEqual(all.filter(({ task_id }) => task_id === "MU-2"));
  });
});

test("a stream needs a token that may read, and a cursor that is a position", async () => {
  const muster = await startMuster({ worker: false });
  const script = await muster.join("ci", "agent", "capture");
  expect((await connect(muster.url, "mu_unknown")).status).toBe(401);
  expect((await connect(muster.url, script.token)).status).toBe(403);
  expect((await connect(muster.url, muster.token, "?cursor=soon")).status).toBe(400);
});

test("private events reach only their owner's stream", async () => {
  const muster = await startMuster();
  const ravi = await muster.join("ravi");
  const [ours, his] = [await follow(muster.url, muster.token), await follow(muster.url, ravi.token)];
  await muster.run([issue(1, { title: "Negotiate the zebra contract", private: true })], ravi);
  await alarm(muster, "Checkout is down");
  await eventually(() => {
    for (const { events } of [ours, his]) expect(JSON.stringify(events)).toContain("Checkout is down");
  });
  expect(JSON.stringify(his.events)).toContain("zebra");
  expect(JSON.stringify(ours.events)).not.toContain("zebra");
});

test("a stream ends when its token is revoked, with nothing from after that", async () => {
  const muster = await startMuster({ worker: false });
  const { id, token } = await muster.api("token_create", { name: "dashboard", scope: "read" });
  const stream = await follow(muster.url, token);
  await muster.api("token_revoke", { id });
  await alarm(muster, "Checkout is down");
  expect(await stream.ended).toBe("ended");
  expect(stream.events).toEqual([]);
});

test("a reader that has stalled misses nothing, and does not keep the API from draining", async () => {
  const muster = await startMuster({ worker: false });
  muster.runtime.settings.port = 0;
  const api = await startApi(muster.runtime);
  const [slow, stuck] = [await connect(api.url, muster.token), await connect(api.url, muster.token)];
  const prompt = await follow(api.url, muster.token);
  const bulky = range(1000).map(() => ({ type: "task.updated", data: { text: "log ".repeat(5000) } }));
  await transact(systemContext(muster.runtime, "sweep"), (context) => record(context, bulky));
  await eventually(() => expect(prompt.events.length).toBe(1000));

  const late = collect(slow);
  await eventually(() => expect(late.events.length).toBe(1000));
  expect(late.events.map(({ position }) => position)).toEqual(range(1, 1001));
  await api.stop();
  const cutOff = collect(stuck);
  await Promise.all([prompt.ended, cutOff.ended]);
  expect(cutOff.events.length).toBeLessThan(1000);
});

test("muster events prints the latest events, and follows on across a restart of the API", async () => {
  const muster = await startMuster({ worker: false });
  await alarm(muster, "Checkout is \u001b[31mdown");
  await alarm(muster, "The backup disk is full");
  const { stdout } = await cli(["events", "--task", "MU-1"], muster.env);
  expect(stdout).toMatch(/task\.created +MU-1 +mina \(rest\) +title: Checkout is/);
  expect(stdout).not.toContain("\u001b");
  expect(stdout).not.toContain("MU-2");

  muster.runtime.settings.port = await sparePort();
  const first = await startApi(muster.runtime);
  const { output } = spawnMuster(["events", "--follow", "--json", "--limit", "1"], {
    ...muster.env,
    MUSTER_URL: first.url,
  });
  await eventually(() => expect(output.stdout).toContain("backup disk"));
  await first.stop();
  await alarm(muster, "Login mails bounce");
  onTestFinished((await startApi(muster.runtime)).stop);
  await eventually(() => expect(output.stdout).toContain("Login mails"));
  expect(output.stdout.match(/MU-\d/g)).toEqual(["MU-2", "MU-3"]);
});
