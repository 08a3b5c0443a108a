import { type Draft, type Fields, facts, paragraphs, type Shape, stateOf, urgencyOf } from "@muster/sources";
import { signedIn, type Webhook } from "../webhook.ts";

export const shapes: Shape[] = [
  {
    recognises: (body) => body.has("action", "data", "installation") || body.has("action", "data.issue.shortId"),
    read: readWebhook,
  },
  {
    recognises: (issue) => issue.has("shortId", "title"),
    read: (issue) => [issueDraft(issue, issue.text("lastSeen"))],
  },
  {
    // The older webhook plugin.
    recognises: (body) => body.has("id", "culprit", "event"),
    read: (body) => [{ ...errorDraft(body.at("event")), id: body.text("id"), url: body.text("url") }],
  },
];

export const webhook: Webhook = {
  title: "Sentry",
  asks: "the integration's client secret",
  setup:
    "Under Settings > Custom Integrations, create an internal one. Paste the URL as Webhook URL, give it read access to issues, and tick issue. Sentry then shows the client secret.",
  check: signedIn("Sentry-Hook-Signature"),
  repeatsItself: true,
  alerting: true,
};

function readWebhook(body: Fields): Draft[] {
  const data = body.at("data");
  const action = body.text("action");
  // An issue does not say when its status changed, so any version but the first takes its arrival's time.
  if (data.has("issue") && action === "created") return [issueDraft(data.at("issue"), data.text("issue.lastSeen"))];
  if (data.has("issue")) return [{ ...issueDraft(data.at("issue"), undefined), provenance: { present: true } }];
  if (data.has("metric_alert")) return [metricDraft(data, action)];
  if (data.has("comment", "issue_id")) return [commentDraft(data, body.text("actor.name"))];
  const error = data.at("event", "error");
  return error.value ? [errorDraft(error)] : [];
}

function issueDraft(issue: Fields, at: string | undefined): Draft {
  return {
    source: "sentry",
    id: issue.text("id"),
    kind: "alert",
    title: issue.text("title"),
    body: paragraphs(
      issue.text("metadata.value"),
      facts({ Project: issue.text("project.slug"), In: issue.text("culprit"), Level: issue.text("level") }),
    ),
    at,
    state: stateOf(issue.text("status")),
    created: issue.text("firstSeen"),
    url: issue.text("web_url", "permalink"),
    assignee: issue.text("assignedTo.email", "assignedTo.name"),
    urgency: urgencyOf(issue.text("level") === "fatal" ? "fatal" : issue.text("priority", "level")),
    type: "bug",
    keys: [issue.text("shortId")],
  };
}

function errorDraft(error: Fields): Draft {
  return {
    source: "sentry",
    id: error.text("issue_id") ?? /\/issues\/(\d+)/.exec(error.text("issue_url", "web_url") ?? "")?.[1],
    kind: "alert",
    title: error.text("title", "message", "culprit"),
    body: paragraphs(
      error.text("metadata.value", "message"),
      facts({ Environment: error.text("environment"), In: error.text("culprit"), Level: error.text("level") }),
    ),
    at: error.text("datetime", "timestamp"),
    url: error.text("web_url"),
    urgency: urgencyOf(error.text("level")),
    type: "bug",
    provenance: { unsaid: ["assignee", "keys", "created"] },
  };
}

function metricDraft(data: Fields, action: string | undefined): Draft {
  const alert = data.at("metric_alert");
  return {
    source: "sentry",
    id: `metric/${alert.text("alert_rule.id", "id")}`,
    kind: "alert",
    title: alert.text("title", "alert_rule.name") ?? data.text("description_title"),
    body: data.text("description_text"),
    at: alert.text(action === "resolved" ? "date_closed" : "date_detected"),
    state: action === "resolved" ? "done" : "open",
    created: alert.text("date_started"),
    url: data.text("web_url"),
    urgency: urgencyOf(action),
    provenance: { present: true },
  };
}

function commentDraft(data: Fields, author: string | undefined): Draft {
  const thread = data.text("issue_id");
  const id = `${thread}/comment-${data.text("comment_id")}`;
  return {
    source: "sentry",
    id,
    kind: "message",
    body: data.text("comment"),
    at: data.text("timestamp"),
    author,
    thread,
  };
}
