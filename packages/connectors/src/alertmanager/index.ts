import { type Draft, digest, type Fields, facts, paragraphs, type Shape, urgencyOf } from "@muster/sources";
import { authorized, type Webhook } from "../webhook.ts";

/** Alertmanager's notifications, and Grafana's, which have the same shape. */
export const shapes: Shape[] = [
  {
    recognises: (body) => Array.isArray(body.get("alerts")) && (body.has("status") || body.has("alerts.0.labels")),
    read(body, intake) {
      const left = Number(body.text("truncatedAlerts") ?? 0);
      if (left > 0) intake.warn(`The sender left ${left} alerts out. Raise its max_alerts.`);
      return body.list("alerts").map((alert) => alertDraft(alert, body));
    },
  },
  { recognises: (body) => body.has("ruleId", "ruleName", "state"), read: (body) => [legacyGrafanaDraft(body)] },
];

export const webhook: Webhook = {
  title: "Alertmanager",
  setup: "In a receiver's webhook_configs, set url to the URL and http_config.authorization.credentials to the secret.",
  check: authorized,
  repeatsItself: true,
  alerting: true,
};

function alertDraft(alert: Fields, notification: Fields): Draft {
  const labels = alert.entries("labels").sort(([a], [b]) => (a < b ? -1 : 1));
  const notes = alert.entries("annotations").filter(([name]) => !/^(summary|description|message|__.*)$/.test(name));
  const resolved = (alert.text("status") ?? notification.text("status")) === "resolved";
  const sender = notification.text("externalURL");
  const severity = alert.text("labels.severity", "labels.priority");
  return {
    source: notification.has("orgId") || alert.has("silenceURL") ? "grafana" : "alertmanager",
    id: alert.text("fingerprint") ?? fingerprint(labels),
    kind: "alert",
    title: titleOf(alert),
    body: paragraphs(
      alert.text("annotations.description", "annotations.message", "annotations.summary"),
      facts(Object.fromEntries([...notes, ...labels])),
    ),
    at: timeIfSet(alert.text(resolved ? "endsAt" : "startsAt")),
    state: resolved ? "done" : "open",
    created: timeIfSet(alert.text("startsAt")),
    url: alert.text("generatorURL", "dashboardURL"),
    // A heartbeat such as Watchdog fires for ever, and says so with this severity.
    urgency: severity === "none" ? "low" : urgencyOf(severity),
    group: groupOf(alert, notification),
    // An alert that resolved because its sender missed a resend fires again with its first start.
    provenance: { present: true, sender: sender && digest(sender) },
  };
}

/** Go writes a time that is not set as the year 1. */
function timeIfSet(time: string | undefined): string | undefined {
  return time?.startsWith("0001-") ? undefined : time;
}

function titleOf(alert: Fields): string {
  const name = alert.text("labels.alertname") ?? "Alert";
  const summary = alert.text("annotations.summary", "annotations.title");
  const title = summary?.includes(name) ? summary : [name, summary].filter(Boolean).join(": ");
  const place = alert.text("labels.instance", "labels.host", "labels.pod", "labels.service");
  return !place || title.includes(place.replace(/:\d+$/, "")) ? title : `${title} (${place})`;
}

/** A route with no `group_by` puts all its alerts in one group, which says nothing of their having one cause. */
function groupOf(alert: Fields, notification: Fields): string | undefined {
  const groupLabels = notification.entries("groupLabels");
  const written = notification.get("groupKey");
  const key = typeof written === "string" ? written : groupLabels.map((label) => label.join("=")).join(",");
  return groupLabels.length > 0 ? key : key && `${key}/${alert.text("labels.alertname")}`;
}

/** As Prometheus computes it (FNV-1a over the sorted labels), for senders that leave it out. */
function fingerprint(labels: [string, string][]): string {
  let hash = 0xcbf29ce484222325n;
  for (const part of labels.flat()) {
    for (const byte of [...Buffer.from(part), 0xff]) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16).padStart(16, "0");
}

/** Grafana before version 9. */
function legacyGrafanaDraft(body: Fields): Draft {
  return {
    source: "grafana",
    id: `${URL.parse(body.text("ruleUrl") ?? "")?.host ?? ""}/rules/${body.text("ruleId")}`,
    kind: "alert",
    title: body.text("ruleName"),
    body: paragraphs(body.text("message"), facts(Object.fromEntries(body.entries("tags")))),
    state: /^(ok|paused)$/.test(body.text("state") ?? "") ? "done" : "open",
    url: body.text("ruleUrl"),
    urgency: urgencyOf(body.text("tags.severity")),
    provenance: { present: true },
  };
}
