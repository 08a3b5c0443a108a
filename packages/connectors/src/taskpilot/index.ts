import { addDays, isClosed } from "@muster/schema";
import type { Draft, Fields, Intake, Shape } from "@muster/sources";
import { bullets, facts, kindOf, paragraphs, stateOf } from "@muster/sources";
import { readTime } from "@muster/sources/times";

export const shapes: Shape[] = [
  { recognises: (record) => record.has("id", "key", "title", "severity"), read: (record) => [incident(record)] },
  { recognises: (record) => record.has("id", "key", "title"), read: (record) => [ticket(record)] },
  {
    recognises: (record) => record.has("id", "number", "title", "type") && record.text("repository") !== undefined,
    read: (record) => [repositoryItem(record)],
  },
  { recognises: (record) => record.has("id", "from", "subject"), read: (record) => [mail(record)] },
  { recognises: (record) => record.has("id", "channel", "content"), read: (record) => [chat(record)] },
  {
    recognises: (record) =>
      record.has("id", "title") && (record.has("action_items") || record.has("discussion_points")),
    read: (record) => [meeting(record)],
  },
  { recognises: (record) => record.has("id", "date", "start_time"), read: (record) => [event(record)] },
  { recognises: (record) => record.has("id", "name", "email") && !record.has("title"), read: readUser },
];

/** The ids in all of a record's `linked_…` lists. */
function linksOf(record: Fields): string[] {
  return ["jira", "prs", "incidents", "slack", "emails"].flatMap((kind) => record.texts(`linked_${kind}`));
}

function item(record: Fields): Draft {
  return {
    id: record.text("id"),
    kind: "issue",
    title: record.text("title"),
    at: record.text("updated_at", "created_at"),
    created: record.text("created_at"),
    state: record.text("status", "state"),
    author: record.text("reporter", "author"),
    assignee: record.text("assignee"),
    labels: record.texts("labels"),
    keys: [record.text("key")],
    links: linksOf(record),
  };
}

function ticket(record: Fields): Draft {
  const description = record.text("description", "body") ?? "";
  const hasCriteria = /acceptance criteria/i.test(description);
  const blockers = record.texts("blockers");
  return {
    ...item(record),
    source: "jira",
    body: paragraphs(
      description,
      !hasCriteria && bullets("Acceptance criteria:", record.texts("acceptance_criteria")),
      bullets("Blockers:", blockers),
    ),
    due: record.text("due_date"),
    urgency: record.text("priority"),
    type: record.text("type"),
    blocked_by: record.texts("dependencies"),
    waiting_on: blockers.join("; "),
  };
}

function incident(record: Fields): Draft {
  const affected = record.text("impact.users_affected");
  return {
    ...item(record),
    source: "incidents",
    body: paragraphs(
      record.text("description", "body"),
      facts({
        Severity: record.text("severity"),
        Environment: record.text("environment"),
        Services: record.texts("services_affected").join(", "),
        Impact: record.text("impact.business_impact", "impact"),
        "Users affected": affected !== "0" && affected,
        "Root cause": record.text("root_cause"),
        Resolution: record.text("resolution"),
      }),
      bullets(
        "Timeline:",
        record.list("timeline").map((step) => [step.text("time"), step.text("event")].join(" ").trim()),
      ),
    ),
    at: record.text("resolved_at", "updated_at", "created_at"),
    urgency: record.text("severity"),
    type: "incident",
    waiting_on: /^blocked$/i.test(record.text("status") ?? "") ? record.text("resolution")?.split(". ")[0] : undefined,
  };
}

function repositoryItem(record: Fields): Draft {
  const base = {
    ...item(record),
    source: "github",
    body: record.text("description", "body"),
    keys: [`${record.text("repository")}#${record.text("number")}`],
  };
  if (kindOf(record.text("type")) !== "pull_request") return base;
  const reviewed = new Set(record.texts("reviewers"));
  const fixes = record.texts("linked_jira");
  return {
    ...base,
    kind: "pull_request",
    body: paragraphs(base.body, record.text("ci_status") === "failing" && "CI is failing."),
    at: record.text("merged_at", "updated_at", "created_at"),
    reviewers: record.texts("review_requested").filter((name) => !reviewed.has(name)),
    links: linksOf(record).filter((link) => !fixes.includes(link)),
    fixes,
  };
}

function mail(record: Fields): Draft {
  return {
    source: "email",
    id: record.text("id"),
    kind: "email",
    title: record.text("subject"),
    body: record.text("body"),
    at: record.text("timestamp", "date"),
    author: record.text("from"),
    thread: record.text("thread_id", "id"),
    urgency: record.text("priority"),
    labels: record.texts("labels"),
    to: record.get("to"),
    cc: record.get("cc"),
    links: linksOf(record),
  };
}

function chat(record: Fields): Draft {
  return {
    source: "slack",
    id: record.text("id"),
    kind: "message",
    body: record.text("content"),
    at: record.text("timestamp"),
    author: record.text("author"),
    thread: record.text("thread_id", "id"),
    labels: [record.text("channel")],
    links: linksOf(record),
  };
}

function meeting(record: Fields): Draft {
  return {
    source: "meetings",
    id: record.text("id"),
    kind: "meeting",
    title: record.text("title"),
    body: paragraphs(
      record.text("summary"),
      bullets("## Discussion", record.texts("discussion_points")),
      bullets("## Decisions", record.texts("decisions")),
      bullets("## Action items", record.list("action_items").map(actionItem)),
    ),
    at: [record.text("date"), record.text("start_time")].join(" ").trim(),
    author: record.text("note_taker", "organizer"),
    attendees: record.texts("attendees"),
    links: linksOf(record),
  };
}

function actionItem(item: Fields): string {
  const box = isClosed(stateOf(item.text("status")) ?? "open") ? "[x]" : "[ ]";
  const [assignee, due] = [item.text("assignee"), item.text("due_date")];
  const text = item.text("description", "title") ?? String(item.value);
  return [box, assignee && `@${assignee}:`, text.replace(/\s+/g, " "), due && `(due ${due})`].filter(Boolean).join(" ");
}

function event(record: Fields): Draft {
  const date = readTime(record.text("date") ?? "", "UTC");
  const start = `${date} ${record.text("start_time")}`;
  const end = `${date} ${record.text("end_time", "start_time")}`;
  const endsNextDay = readTime(end, "UTC") < readTime(start, "UTC");
  return {
    source: "calendar",
    id: record.text("id"),
    kind: "event",
    title: record.text("title"),
    body: paragraphs(record.text("description"), facts({ Location: record.text("location") })),
    state: record.text("status"),
    author: record.text("organizer"),
    start,
    end: endsNextDay ? end.replace(date, addDays(date, 1)) : end,
    attendees: record.texts("attendees"),
    recurrence: record.text("recurrence"),
    timezone: record.text("timezone"),
  };
}

function readUser(user: Fields, intake: Intake): Draft[] {
  intake.addMember({
    name: user.text("email")?.split("@")[0] ?? user.text("name") ?? "",
    kind: "person",
    aliases: ["id", "name", "email"].flatMap((field) => user.text(field) ?? []),
    manager: user.text("manager"),
    zone: user.text("timezone"),
    skills: user.texts("skills"),
  });
  return [];
}
