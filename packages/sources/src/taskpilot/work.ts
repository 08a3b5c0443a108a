import type { Draft } from "../draft.ts";
import type { Fields } from "../json/fields.ts";
import type { Shape } from "../json/shape.ts";
import { bullets, facts, paragraphs } from "../markdown.ts";
import { kindOf } from "../synonyms.ts";

export const taskpilotWork: Shape[] = [
  { recognises: (record) => record.has("id", "key", "title", "severity"), read: (record) => [incident(record)] },
  { recognises: (record) => record.has("id", "key", "title"), read: (record) => [ticket(record)] },
  {
    recognises: (record) => record.has("id", "number", "title", "type") && record.text("repository") !== undefined,
    read: (record) => [repositoryItem(record)],
  },
];

/** The ids in all of a record's `linked_…` lists. */
export function linksOf(record: Fields): string[] {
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
