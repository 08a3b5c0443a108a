import { signalsOf } from "@muster/sources/read.fixture";
import { expect, test } from "vitest";

const alert = {
  status: "firing",
  labels: { alertname: "DiskFull", instance: "db-1" },
  startsAt: "2027-01-04T09:00:00Z",
  endsAt: "0001-01-01T00:00:00Z",
};
const notification = (alerts: object[], groupLabels = {}) => ({
  status: "firing",
  groupKey: "{}:{}",
  groupLabels,
  alerts,
});

test("each alert of a batch has its own state, and a resolved one's time is its end", async () => {
  const [firing, resolved] = await signalsOf(
    notification([alert, { ...alert, status: "resolved", endsAt: "2027-01-04T10:00:00Z" }]),
  );
  expect(firing).toMatchObject({ title: "DiskFull (db-1)", state: "open", at: "2027-01-04T09:00:00.000Z" });
  expect(resolved).toMatchObject({ id: firing?.id, state: "done", at: "2027-01-04T10:00:00.000Z" });
});

test("an alert with no fingerprint is named by its labels, in any order", async () => {
  const labelSets = [alert.labels, { instance: "db-1", alertname: "DiskFull" }, { ...alert.labels, instance: "db-2" }];
  const [a, b, c] = await signalsOf(notification(labelSets.map((labels) => ({ ...alert, labels }))));
  expect([a?.id === b?.id, a?.id === c?.id]).toEqual([true, false]);
});

test("different alerts share a group only if their route groups by something", async () => {
  const alerts = [alert, { ...alert, labels: { alertname: "Slow" } }];
  const groups = async (labels: object) =>
    new Set((await signalsOf(notification(alerts, labels))).map(({ group }) => group)).size;
  expect([await groups({}), await groups({ cluster: "a" })]).toEqual([2, 1]);
});

test("a PagerDuty incident takes its priority, its notes follow it, and a ping is nothing", async () => {
  const event = (event_type: string, data: object) => ({
    event: { id: event_type, event_type, occurred_at: "2027-01-04T09:00:00Z", data },
  });
  const signals = await signalsOf([
    event("incident.acknowledged", {
      id: "Q1",
      type: "incident",
      title: "Down",
      status: "acknowledged",
      priority: { summary: "P1" },
    }),
    event("incident.annotated", { type: "incident_note", content: "Rolling back", incident: { id: "Q1" } }),
    event("pagey.ping", { type: "ping", message: "Hello" }),
  ]);
  expect(signals).toMatchObject([{ id: "Q1", urgency: "critical", state: "in_progress" }, { thread: "Q1" }]);
});

test("Sentry's alert about an error and the resolution of its issue are one signal", async () => {
  const signals = await signalsOf([
    { action: "triggered", installation: {}, data: { event: { issue_id: "42", title: "TypeError" } } },
    {
      action: "resolved",
      installation: {},
      data: { issue: { id: "42", title: "TypeError", status: "resolved", lastSeen: "2027-01-01T00:00:00Z" } },
    },
  ]);
  expect(signals.map(({ id, state, at }) => [id, state, at])).toEqual([
    ["42", "open", undefined],
    ["42", "done", undefined],
  ]);
});

test("an alert of no severity has low urgency", async () => {
  const labels = { alertname: "Watchdog", severity: "none" };
  expect(await signalsOf(notification([{ ...alert, labels }]))).toMatchObject([{ urgency: "low" }]);
});
