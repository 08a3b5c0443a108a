import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { runJob } from "@muster/core/jobs";
import { systemContext } from "@muster/core/runtime/system";
import { pollJob } from "@muster/core/sources/polling";
import { SimilarTasks } from "@muster/core/tasks/similar";
import { HOUR } from "@muster/schema";
import { expect, onTestFinished } from "vitest";
import { eventually, type Muster } from "./muster.ts";
import { poolOf } from "./sql.ts";

export const SECRET = "not-a-real-credential";

export function sign(body: string, secret = SECRET) {
  return createHmac("sha256", secret).update(body).digest("hex");
}

/** Adds a webhook, and returns a function that posts to it with the headers that `proof` makes for the body. */
export async function addHook(muster: Muster, type: string, proof: (body: string) => Record<string, string>) {
  const { url } = await muster.api("source_add", { type: type as never, secret: SECRET });
  return (payload: object | string, headers = {}) => {
    const body = typeof payload === "string" ? payload : JSON.stringify(payload);
    const all = { "content-type": "application/json", ...proof(body), ...headers };
    return fetch(url as string, { method: "POST", body, headers: all });
  };
}

export const addGithubHook = (muster: Muster) =>
  addHook(muster, "github", (body) => ({ "x-hub-signature-256": `sha256=${sign(body)}` }));

export async function sourceOf(muster: Muster, name: string) {
  return (await muster.api("source_list", {})).items.find((source) => source.name === name);
}

/** Runs the job of each source that is due, as a worker would. */
export async function pollDueSources({ runtime }: Muster) {
  const scope = { runtime, similar: new SimilarTasks(runtime), stopping: new AbortController().signal };
  const due = await systemContext(runtime, "sweep").store.sources.due(runtime.now(), 100);
  await Promise.all(due.map((id) => runJob(pollJob, id, scope)));
}

/** Lets time pass, and waits until the polls that are then due have ended and their signals are triaged. */
export async function pollAfter(muster: Muster, milliseconds = HOUR / 4) {
  const { runtime } = muster;
  muster.advance(milliseconds);
  await pollDueSources(muster);
  await eventually(async () =>
    expect(await poolOf(runtime)`select from sources where lease is not null`).toHaveLength(0),
  );
  await muster.settled();
}

export async function addPoller(muster: Muster, type: string, settings: Record<string, string>, more = {}) {
  await muster.api("source_add", { type: type as never, secret: SECRET, settings, ...more });
  await pollAfter(muster, 0);
}

/** Imports records as one file, and says how many of its signals were news. */
export async function upload(muster: Muster, records: object) {
  const files = [{ name: "export.json", content: Buffer.from(JSON.stringify(records)).toString("base64") }];
  const { id } = await muster.api("run_start", { files });
  await muster.settled();
  const { counts } = await muster.api("run_show", { id });
  expect(counts.rejected).toBe(0);
  return counts.signals - counts.duplicates;
}

export async function statuses(muster: Muster) {
  return Object.fromEntries((await muster.tasks()).map(({ title, status }) => [title, status]));
}

export interface Asked {
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Answered {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** A service on loopback. `interrupt` gives one answer in place of its own, to the next request that matches. */
export async function startService(answer: (asked: Asked) => Answered | Promise<Answered>) {
  const requests: Asked[] = [];
  const interruptions: { when: RegExp; answered: Answered }[] = [];
  const server = createServer(async (request, response) => {
    const asked = { url: new URL(request.url ?? "", url), headers: request.headers, body: await text(request) };
    requests.push(asked);
    const index = interruptions.findIndex(({ when }) => when.test(request.url + asked.body));
    const [interruption] = index < 0 ? [] : interruptions.splice(index, 1);
    const { status = 200, headers, body } = interruption?.answered ?? (await answer(asked));
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, interrupt: (when: RegExp, answered: Answered) => interruptions.push({ when, answered }) };
}

export const REPOSITORY = { full_name: "shop/cart", html_url: "https://github.com/shop/cart", default_branch: "main" };

export function githubIssue(number: number, fields: object = {}) {
  return {
    ...{
      number,
      title: `Coupon ${number} is ignored`,
      body: "Seen on staging.",
      state: "open",
      user: { login: "ravi" },
    },
    html_url: `${REPOSITORY.html_url}/issues/${number}`,
    created_at: "2027-01-04T07:00:00Z",
    updated_at: "2027-01-04T08:00:00Z",
    ...fields,
  };
}

export function githubPull(number: number, fields: object = {}) {
  const own = { html_url: `${REPOSITORY.html_url}/pull/${number}`, base: { ref: "main", repo: REPOSITORY } };
  return githubIssue(number, { title: `Rework basket ${number}`, ...own, ...fields });
}

export function githubEvent(fields: object) {
  return { repository: REPOSITORY, sender: { login: "ravi" }, ...fields };
}

export function mail(id: number, subject: string, body: string, date = "Mon, 04 Jan 2027 08:00:00 +0000") {
  const headers = ["From: Ravi <ravi@example.com>", "To: mina@example.com", `Date: ${date}`, `Subject: ${subject}`];
  return [...headers, `Message-ID: <${id}@example.com>`, "", body, ""].join("\r\n");
}
