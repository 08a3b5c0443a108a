import type { Draft } from "../draft.ts";
import type { Fields } from "../json/fields.ts";
import type { Shape } from "../json/shape.ts";
import { meaningOfLabels } from "../labels.ts";
import { urgencyOf } from "../synonyms.ts";
import { checkDrafts, commitDrafts, locate, pullReferences, type Repository, stableIn } from "./repository.ts";

export const gitlab: Shape[] = [
  { recognises: (body) => body.has("object_kind"), read: readWebhook },
  {
    recognises: (item) => item.has("iid", "title", "web_url"),
    read: (item) => [itemDraft(item, item, repositoryOf(item))],
  },
];

function readWebhook(body: Fields): Draft[] {
  const repository = repositoryOf(body);
  const subject = body.at("object_attributes");
  switch (body.text("object_kind")) {
    case "issue":
    case "work_item":
    case "merge_request":
      return [itemDraft(subject, body, repository)];
    case "note":
      return [noteDraft(subject, body, repository)];
    case "push":
      return commitDrafts(body, repository);
    case "pipeline":
      return pipelineDrafts(subject, body, repository);
    default:
      return [];
  }
}

function repositoryOf(record: Fields): Repository {
  const address = record.text("project.web_url", "repository.homepage", "web_url", "object_attributes.url");
  const place = locate(address);
  return {
    source: "gitlab",
    id: record.text("project.id", "project_id", "object_attributes.target_project_id", "object_attributes.project_id"),
    host: place?.host,
    name: place?.name ?? record.text("project.path_with_namespace", "project_id") ?? "",
    defaultBranch: record.text("project.default_branch"),
  };
}

function numberOf(item: Fields): string {
  return `${item.has("target_branch") ? "!" : "#"}${item.text("iid")}`;
}

function idOf(item: Fields, repository: Repository): string {
  return repository.name + numberOf(item);
}

/** A webhook holds an item's people and labels `around` it, and REST within it. */
function itemDraft(item: Fields, around: Fields, repository: Repository): Draft {
  const meaning = meaningOfLabels(around.texts("labels", "title"));
  const actorIsAuthor = item.text("action") === "open" || around.get("user.id") === item.get("author_id");
  const issue: Draft = {
    ...meaning,
    source: "gitlab",
    id: idOf(item, repository),
    kind: "issue",
    title: item.text("title"),
    body: item.text("description"),
    at: item.text("updated_at"),
    state: item.text("state") === "closed" ? "done" : "open",
    created: item.text("created_at"),
    author: item.text("author.username") ?? (actorIsAuthor ? around.text("user.username") : undefined),
    url: item.text("web_url", "url"),
    assignee: around.text("assignees.0.username", "assignee.username"),
    due: item.text("due_date"),
    urgency: urgencyOf(item.text("severity")) ?? meaning.urgency,
    type: /^incident$/i.test(item.text("type") ?? "") ? "incident" : meaning.type,
    estimate_minutes: Number(item.text("time_estimate", "time_stats.time_estimate") ?? 0) / 60,
    provenance: { stable: stableIn(repository, numberOf(item)) },
  };
  return item.has("target_branch") ? { ...issue, ...mergeRequestFields(item, around, repository) } : issue;
}

function mergeRequestFields(request: Fields, around: Fields, repository: Repository): Draft {
  const state = request.text("state");
  const merged = state === "merged";
  const isDraft = request.is("draft") || request.is("work_in_progress");
  const unmerged = state === "closed" ? "dismissed" : isDraft ? "in_progress" : "open";
  const awaited = around
    .list("reviewers")
    .filter((reviewer) => !/^(approved|reviewed|requested_changes)$/.test(reviewer.text("state") ?? ""));
  return {
    kind: "pull_request",
    state: merged ? "done" : unmerged,
    reviewers: isDraft ? [] : awaited.map((reviewer) => reviewer.text("username")),
    ...pullReferences({ body: request.text("description"), target: request.text("target_branch"), merged }, repository),
  };
}

function noteDraft(note: Fields, body: Fields, repository: Repository): Draft {
  const item = body.at("issue", "merge_request");
  const thread = item.value ? idOf(item, repository) : undefined;
  return {
    source: "gitlab",
    id: `${thread ?? repository.name}/note_${note.text("id")}`,
    kind: "message",
    body: note.text("note"),
    at: note.text("updated_at", "created_at"),
    author: body.text("user.username"),
    url: note.text("url"),
    thread,
    automated: note.is("system"),
  };
}

function pipelineDrafts(pipeline: Fields, body: Fields, repository: Repository): Draft[] {
  const failedJobs = body.list("builds").filter((job) => job.text("status") === "failed");
  const check = {
    name: "The pipeline",
    branch: body.text("merge_request.source_branch") ?? pipeline.text("ref"),
    outcome: pipeline.text("status"),
    at: pipeline.text("finished_at", "created_at"),
    url: pipeline.text("url"),
    details: failedJobs.map((job) => job.text("name")).join(", "),
    links: body.list("merge_request").map((request) => idOf(request, repository)),
  };
  return checkDrafts(check, repository);
}
