import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { systemContext } from "@muster/core/runtime/system";
import { followClock } from "@muster/core/tasks/update";
import { DAY, HOUR } from "@muster/schema";
import { shipped } from "@muster/schema/shipped";
import { expect, test } from "vitest";
import { issue, type Muster, startMuster } from "../support/muster.ts";
import { startGithub } from "../support/services.ts";
import { addHook, addPoller, githubIssue, pollAfter, SECRET, sign, statuses, upload } from "../support/sources.ts";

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
  const { pool: sql } = muster.runtime;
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
