import { type Draft, type Fields, facts, type Shape, synonyms, urgencyOf } from "@muster/sources";
import { signedIn, type Webhook } from "../webhook.ts";

/** PagerDuty's scale begins at P1. */
const priorityOf = synonyms({ critical: "p1", high: "p2", medium: "p3" });

export const shapes: Shape[] = [
  {
    recognises: (body) => body.has("event.event_type", "event.occurred_at"),
    read: (body) => readEvent(body.at("event")),
  },
  {
    // A message of a version 2 webhook.
    recognises: (message) => message.has("event", "incident.incident_number"),
    read: (message) => [incidentDraft(message.at("incident"), message.text("created_on"))],
  },
];

export const webhook: Webhook = {
  title: "PagerDuty",
  asks: "the subscription's secret",
  setup: "Open Integrations > Generic Webhooks (v3) > New Webhook and paste the URL. PagerDuty shows the secret once.",
  check: signedIn("X-PagerDuty-Signature", "v1="),
  alerting: true,
};

function readEvent(event: Fields): Draft[] {
  const data = event.at("data");
  const at = event.text("occurred_at");
  if (data.text("type") === "incident") return [incidentDraft(data, at)];
  const body = data.text("content", "message");
  if (!body || !data.has("incident.id")) return [];
  const author = event.text("agent.summary");
  return [
    { source: "pagerduty", id: event.text("id"), kind: "message", body, at, author, thread: data.text("incident.id") },
  ];
}

function incidentDraft(incident: Fields, at: string | undefined): Draft {
  const priority = incident.text("priority.summary");
  return {
    source: "pagerduty",
    id: incident.text("id"),
    kind: "alert",
    title: incident.text("title", "summary"),
    body: facts({ Service: incident.text("service.summary", "service.name"), Priority: priority }),
    at,
    state: incident.text("status"),
    created: incident.text("created_at"),
    url: incident.text("html_url"),
    assignee: incident.text("assignees.0.summary", "assignments.0.assignee.summary"),
    urgency: priorityOf(priority) ?? urgencyOf(priority) ?? incident.text("urgency"),
    type: "incident",
  };
}
