import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { range } from "es-toolkit";
import { Pool } from "undici";
import type { Deployment } from "./deployment.ts";
import { concurrently, line, type Measure, perSecond } from "./measure.ts";
import { reportsOf, sentencesOf, type Text } from "./reports.ts";
import type { Rig } from "./rig.ts";

const CLIENTS = 32;
const REQUESTS = 20_000;
const STEADY = { perSecond: 1000, seconds: 30 };

interface Post {
  path: string;
  body: string;
  headers: Record<string, string>;
}

function capture(text: string, token: string): Post {
  return { path: "/capture", body: JSON.stringify({ text }), headers: { authorization: `Bearer ${token}` } };
}

function githubIssue({ title, body: text }: Text, number: number, secret: string): Post {
  const html_url = `https://github.com/example/shop/issues/${number}`;
  const issue = { number, title, body: text, html_url, state: "open", updated_at: new Date(), user: { login: "ana" } };
  const body = JSON.stringify({
    action: "opened",
    issue,
    repository: { full_name: "example/shop" },
    sender: issue.user,
  });
  const signature = createHmac("sha256", secret).update(body).digest("hex");
  return { path: "/hooks/github", body, headers: { "x-hub-signature-256": `sha256=${signature}` } };
}

async function send(clients: Pool, { headers, ...post }: Post): Promise<void> {
  const request = { ...post, method: "POST", headers: { ...headers, "content-type": "application/json" } };
  const { statusCode, body } = await clients.request(request);
  if (statusCode >= 300) throw new Error(await body.text());
  await body.dump();
}

function cycle(texts: Text[], count: number, make: (text: Text, number: number) => Post): Post[] {
  return range(count).map((number) => make(texts[number % texts.length] as Text, number + 1));
}

/** The first half warms up. */
async function rateOf(url: string, posts: Post[]): Promise<number> {
  const clients = new Pool(url, { connections: CLIENTS });
  const half = (from: number): Promise<void> =>
    concurrently(CLIENTS, REQUESTS, (turn) => send(clients, posts[from + turn] as Post));
  await half(0);
  return perSecond(REQUESTS, () => half(REQUESTS)).finally(() => clients.close());
}

async function bareRate(rig: Rig, posts: Post[]): Promise<number> {
  const script = fileURLToPath(new URL("bare-route.ts", import.meta.url));
  const server = spawn(process.execPath, [script, await rig.createDatabase()], { stdio: ["ignore", "pipe", 2] });
  const [address] = await once(server.stdout as NodeJS.ReadableStream, "data", { signal: AbortSignal.timeout(60_000) });
  return rateOf(String(address).trim(), posts).finally(() => server.kill());
}

/** With no worker, beside a bare route that is sent the same text. */
export const intakeRate: Measure = async function* (rig) {
  await using muster = await rig.serve();
  const secret = (await muster.api("source_add", { type: "github" })).secret ?? "";
  const captures = cycle(rig.texts, 2 * REQUESTS, ({ title }) => capture(title, muster.token));
  const hooks = cycle(rig.texts, 2 * REQUESTS, (text, number) => githubIssue(text, number, secret));
  const bareHooks = hooks.map(({ body }) => capture(body, ""));
  for (const [name, posts, bare] of [
    ["Captures", captures, captures],
    ["Signed webhooks", hooks, bareHooks],
  ] as const) {
    const [peer, own] = [await bareRate(rig, bare), await rateOf(muster.url, posts)];
    yield line`${name}, ${CLIENTS} clients: ${own} a second, ${own / peer}× a bare route's ${peer}`;
  }
};

/** How long the oldest input that is not yet planned has waited, in seconds. */
async function lagOf({ sql }: Deployment): Promise<number> {
  const [{ lag }] = await sql<[{ lag: number }]>`
    select coalesce(extract(epoch from now() - least(
      (select min(received_at) from deliveries),
      (select min(received_at) from signals where run_id in (select id from runs where status <> 'completed'))
    )), 0)::float8 as lag`;
  return lag;
}

/** Sends at a fixed rate, and gives the lag at every five seconds. */
async function lagsUnder(muster: Deployment, posts: Post[]): Promise<number[]> {
  const clients = new Pool(muster.url, { connections: CLIENTS });
  const lags: number[] = [];
  const began = performance.now();
  await concurrently(CLIENTS, posts.length, async (turn) => {
    const early = began + (turn * 1000) / STEADY.perSecond - performance.now();
    if (early > 0) await sleep(early);
    await send(clients, posts[turn] as Post);
    if ((turn + 1) % (5 * STEADY.perSecond) === 0) lags.push(await lagOf(muster));
  });
  await clients.close();
  return lags;
}

/** While the worker runs. Repeats are the hardest: the same few tasks are derived again from ever more sources. */
export const steadyIntake: Measure = async function* (rig) {
  const count = STEADY.perSecond * STEADY.seconds;
  const [sentences, reports] = [sentencesOf(rig.texts), reportsOf(rig.texts, count)];
  const sentence = (number: number): string => sentences[number % sentences.length] as string;
  const floods: Record<string, (report: Text, number: number) => string | Text> = {
    Captures: (_, number) => sentence(number),
    Webhooks: (report) => report,
    "Both in turn": (report, number) => (number % 2 ? sentence(number >> 1) : report),
    "Captures that repeat": ({ title }) => title,
  };
  for (const [name, contentOf] of Object.entries(floods)) {
    await using muster = await rig.deploy();
    const secret = (await muster.api("source_add", { type: "github" })).secret ?? "";
    const posts = reports
      .map(contentOf)
      .map((content, place) =>
        typeof content === "string" ? capture(content, muster.token) : githubIssue(content, place + 1, secret),
      );
    let lags: number[] = [];
    const rate = await perSecond(posts.length, async () => {
      lags = await lagsUnder(muster, posts);
    });
    const [reject] = (await muster.api("reject_list", {})).items;
    if (reject) throw new Error(reject.cause);
    yield line`${name} at ${rate} a second; age of the oldest unplanned, every 5 s: ${lags.map((lag) => line`${lag}`).join(", ")} s`;
  }
};
