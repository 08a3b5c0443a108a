import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { systemContext } from "@muster/core/runtime/system";
import { followClock } from "@muster/core/tasks/update";
import { DAY, HOUR } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { expect, test } from "vitest";
import { issue, type Muster, startMuster } from "../support/muster.ts";
import { startGithub } from "../support/services.ts";
import {
  addHook,
  addPoller,
  githubEvent,
  githubIssue,
  pollAfter,
  SECRET,
  sign,
  statuses,
  upload,
} from "../support/sources.ts";

const FUTURE = "2072-01-04T08:00:00.000Z";
const allStatuses = async (muster: Muster) => (await muster.tasks()).map(({ status }) => status);

test("an item that was dated in the future still closes, and its file stays known", async () => {
  const muster = await startMuster();
  const file = [issue(1, { at: FUTURE })];
  expect([await upload(muster, file), await upload(muster, file)]).toEqual([1, 0]);
  expect(await upload(muster, [issue(1, { state: "done" })])).toBe(1);
  expect([await upload(muster, file), await allStatuses(muster)]).toEqual([0, ["done"]]);
});

test("a store that holds a time in the future thaws when it migrates", async () => {
  const muster = await startMuster();
  const { sql } = muster;
  const file = [issue(1, { at: FUTURE, urgency: "critical" })];
  await upload(muster, file);
  await sql`update signals set at = ${FUTURE}, started = ${FUTURE}, history = null`;
  await sql`update candidates set data = (data::jsonb || jsonb_build_object('at', ${FUTURE}::text))::json`;
  await sql`update tasks set heard_at = ${FUTURE}, changes_at = ${FUTURE}`;
  const [migration = ""] = globSync(join(shipped.migrations, "*_future_times.sql"));
  await sql.unsafe(readFileSync(migration, "utf8"));
  await followClock(systemContext(muster.runtime, "sweep"));
  expect(await sql`select from tasks where heard_at <= ${muster.runtime.now()}`).toHaveLength(1);
  await upload(muster, [issue(1, { state: "done" })]);
  expect([await upload(muster, file), await allStatuses(muster)]).toEqual([0, ["done"]]);
});

test("an item that is dated in the future does not stop its poller from seeing the others", async () => {
  const items = new Map([1, 2].map((n) => [n, githubIssue(n, n === 1 ? { updated_at: FUTURE } : {})]));
  const [muster, github] = await Promise.all([startMuster(), startGithub(items)]);
  await addPoller(muster, "github-repo", { repo: "shop/cart", url: github.url });
  items.set(2, githubIssue(2, { state: "closed", updated_at: "2027-01-04T09:10:00Z" }));
  await pollAfter(muster);
  expect(await statuses(muster)).toMatchObject({ "Coupon 2 is ignored": "done" });
});

function notification(status: string, fields: object = {}) {
  const alert = { status, labels: { alertname: "DiskFull" }, startsAt: "2027-01-04T08:00:00Z", ...fields };
  return { status, alerts: [alert] };
}

test.each(["alertmanager", "grafana"])(
  "%s is believed in order of arrival, and its saved bodies are not",
  async (type) => {
    const muster = await startMuster();
    const hook = await addHook(muster, type, () => ({ authorization: `Bearer ${SECRET}` }));
    const send = (body: object) =>
      hook(body)
        .then(muster.settled)
        .then(() => allStatuses(muster));
    const [firing, resolved] = [notification("firing"), notification("resolved", { endsAt: "2027-01-04T08:30:00Z" })];
    expect([await send(firing), await send(resolved)]).toEqual([["todo"], ["done"]]);
    expect(await upload(muster, firing)).toBe(0);
    expect(await send(firing)).toEqual(["todo"]);
    expect(await upload(muster, resolved)).toBe(0);

    await muster.api("task_edit", { id: "MU-1", status: "done" });
    expect(await send(notification("firing", { annotations: { description: "97% used" } }))).toEqual(["done"]);
    await send(resolved);
    muster.advance(2 * DAY);
    expect(await send(firing)).toEqual(["todo", "done"]);
  },
);

test("the end of an alert's earlier episode does not close the one that is firing", async () => {
  const muster = await startMuster();
  const send = await addHook(muster, "alertmanager", () => ({ authorization: `Bearer ${SECRET}` }));
  await send(notification("firing", { startsAt: "2027-01-04T08:50:00Z" }));
  await send(notification("resolved", { endsAt: "2027-01-04T08:30:00Z" })).then(muster.settled);
  expect(await allStatuses(muster)).toEqual(["todo"]);
});

async function twoAlertmanagers() {
  const muster = await startMuster();
  const hook = await addHook(muster, "alertmanager", () => ({ authorization: `Bearer ${SECRET}` }));
  const send = async (host: string, status: string, start: string) => {
    const times = { startsAt: `2027-01-04T${start}:00Z`, endsAt: muster.runtime.now() };
    await hook({ ...notification(status, times), externalURL: `http://${host}:9093` }).then(muster.settled);
    muster.advance(1000);
    return allStatuses(muster);
  };
  return { muster, send };
}

test.each([
  ["eu", "08:00", "us", "08:10"],
  ["us", "08:10", "eu", "08:00"],
])("an alert that fires at two Alertmanagers is open until both resolve it, %s first", async (a, aStart, b, bStart) => {
  const { send } = await twoAlertmanagers();
  await send("eu", "firing", "08:00");
  await send("us", "firing", "08:10");
  expect([await send(a, "resolved", aStart), await send(b, "resolved", bStart)]).toEqual([["todo"], ["done"]]);
});

test("a replica resolves what another of its cluster has fired, and a sender that is long silent keeps nothing open", async () => {
  const { muster, send } = await twoAlertmanagers();
  await send("replica-0", "firing", "08:00");
  expect(await send("replica-1", "firing", "08:00")).toEqual(["todo"]);
  expect(await send("replica-2", "resolved", "08:00")).toEqual(["done"]);
  await send("gone", "firing", "08:40");
  muster.advance(2 * DAY);
  expect(await send("replica-0", "resolved", "08:50")).toEqual(["done"]);
});

/** The result of a run, at so many minutes past eight. */
type Result = [run: number, commit: string, passed: boolean, minute: number];

function githubRun([id, head_sha, passed, minute]: Result) {
  const conclusion = passed ? "success" : "failure";
  return { id, head_sha, conclusion, name: "CI", head_branch: "main", updated_at: `2027-01-04T08:${minute}:00Z` };
}

const checks: Record<string, (result: Result) => object> = {
  "a workflow": (result) => githubEvent({ workflow_run: githubRun(result) }),
  "a job, which also comes as a check run,": (result) => {
    const job = {
      ...githubRun(result),
      id: result[3],
      html_url: `https://github.com/shop/cart/actions/runs/${result[0]}/job/1`,
    };
    const check_run = { ...job, app: { slug: "github-actions" } };
    return githubEvent(result[2] ? { check_run } : { workflow_job: { ...job, run_id: result[0] } });
  },
  "a pipeline": ([id, sha, passed, minute]) => ({
    object_kind: "pipeline",
    project: { id: 1, web_url: "https://gitlab.com/shop/cart", default_branch: "main" },
    object_attributes: {
      id,
      sha,
      ref: "main",
      status: passed ? "success" : "failed",
      finished_at: `2027-01-04T08:${minute}:00Z`,
    },
  }),
};

test.each(Object.entries(checks))(
  "%s that passes for an older commit leaves a newer one's failure open",
  async (_, bodyOf) => {
    const muster = await startMuster();
    const send = (...result: Result) => upload(muster, bodyOf(result)).then(() => allStatuses(muster));
    await send(2, "new", false, 10);
    expect(await send(1, "old", true, 20)).toEqual(["todo"]);
    await send(1, "old", false, 25);
    expect(await send(1, "old", true, 30)).toEqual(["todo"]);
    expect(await send(2, "new", true, 40)).toEqual(["done"]);
    // The failure of a still newer commit is delivered late.
    expect(await send(4, "newest", false, 35)).toEqual(["todo"]);
    expect(await send(3, "newest", true, 50)).toEqual(["done"]);
  },
);

function sentryEvent(action: string, count: number) {
  const issue = { id: "42", shortId: "SHOP-2A", title: "TypeError in basket", status: action, count };
  return { action, installation: {}, data: { issue } };
}

test("a saved body of Sentry's, which has no time, neither repeats nor overrules what Sentry has said since", async () => {
  const muster = await startMuster();
  const [open, resolved] = [sentryEvent("unresolved", 1), sentryEvent("resolved", 1)];
  expect([await upload(muster, open), await upload(muster, resolved), await upload(muster, open)]).toEqual([1, 1, 0]);
  const send = await addHook(muster, "sentry", (body) => ({ "sentry-hook-signature": sign(body) }));
  await send(open).then(muster.settled);
  muster.advance(HOUR);
  expect([await upload(muster, sentryEvent("resolved", 2)), await allStatuses(muster)]).toEqual([0, ["todo"]]);
});

test("a PagerDuty incident that is reopened stays open when its resolution is sent again", async () => {
  const muster = await startMuster();
  const event = (status: string, minute: number) => ({
    event: {
      event_type: `incident.${status}`,
      occurred_at: `2027-01-04T08:${minute}:00Z`,
      data: { id: "Q1", type: "incident", title: "Checkout is down", status, created_at: "2027-01-04T08:10:00Z" },
    },
  });
  for (const body of [event("triggered", 10), event("resolved", 20), event("triggered", 30)])
    await upload(muster, body);
  expect([await upload(muster, event("resolved", 20)), await allStatuses(muster)]).toEqual([0, ["todo"]]);
});
