import type { SignalField } from "@muster/schema";
import { type Draft, digest, type Fields, meaningOfLabels, type Shape, urgencyOf } from "@muster/sources";
import { checkDrafts, commitDrafts, locate, pullDraft, type Repository, stableIn, unsaidOfTarget } from "../forge.ts";
import { checkSignature, checkTime, checkToken, hmac, type Webhook } from "../webhook.ts";

export const shapes: Shape[] = [
  { recognises: (body) => body.has("object_kind"), read: readWebhook },
  {
    recognises: (item) => item.has("iid", "title", "web_url"),
    read: (item) => [itemDraft(item, item, repositoryOf(item))],
  },
];

export const webhook: Webhook = {
  title: "GitLab webhook",
  setup:
    "In the project or group, open Settings > Webhooks. Paste the URL, and the secret as Secret token. Pick push, comment, issue, merge request and pipeline events.",
  /** GitLab's signing token follows Standard Webhooks, and its secret token is sent as it is. */
  check(request, secret) {
    const { header, body } = request;
    if (!secret.startsWith("whsec_")) return checkToken(header("X-Gitlab-Token"), secret);
    const key = Buffer.from(secret.slice("whsec_".length), "base64");
    const time = header("webhook-timestamp");
    const signature = hmac(key, `${header("webhook-id")}.${time}.`, body).toString("base64");
    return checkSignature(request, "webhook-signature", `v1,${signature}`) ?? checkTime(request, Number(time) * 1000);
  },
};

function readWebhook(body: Fields): Draft[] {
  const repository = repositoryOf(body);
  const subject = body.at("object_attributes");
  const kind = body.text("object_kind") ?? "";
  if (/^(issue|work_item|merge_request)$/.test(kind)) return [itemDraft(subject, body, repository)];
  if (kind === "note") return [noteDraft(subject, body, repository)];
  if (kind === "push") return commitDrafts(body, repository);
  return kind === "pipeline" ? pipelineDrafts(subject, body, repository) : [];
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
  };
  // A webhook names only whoever caused it.
  const unsaid: SignalField[] = issue.author ? [] : ["author"];
  const stable = stableIn(repository, numberOf(item));
  if (!item.has("target_branch")) {
    const guarded = isConfidential(item, around);
    return { ...issue, private: guarded, provenance: { stable, unsaid, guarded } };
  }
  const provenance = { stable, unsaid: [...unsaid, ...unsaidOfTarget(item.text("target_branch"), repository)] };
  return { ...issue, ...mergeRequestFields(item, around, repository), provenance };
}

function isConfidential(item: Fields, body: Fields): boolean {
  return item.is("confidential") || /^confidential_/.test(body.text("event_type") ?? "");
}

function mergeRequestFields(request: Fields, around: Fields, repository: Repository): Draft {
  const [state, body, target] = ["state", "description", "target_branch"].map((field) => request.text(field));
  const isDraft = request.is("draft") || request.is("work_in_progress");
  const reviewers = around
    .list("reviewers")
    .filter((reviewer) => !/^(approved|reviewed|requested_changes)$/.test(reviewer.text("state") ?? ""))
    .map((reviewer) => reviewer.text("username"));
  return pullDraft(
    { body, target, merged: state === "merged", closed: state === "closed", isDraft, reviewers },
    repository,
  );
}

function noteDraft(note: Fields, body: Fields, repository: Repository): Draft {
  const item = body.at("issue", "merge_request");
  const isInternal = note.is("internal") || note.is("confidential") || isConfidential(item, body);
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
    private: isInternal,
    provenance: { guarded: isInternal },
  };
}

/** A schedule, a trigger or a parent may run other jobs than a push does, so its passing says nothing of those. */
function pipelineName(pipeline: Fields, body: Fields): string {
  const source = pipeline.text("source") ?? "push";
  if (/^(push|web|merge_request_event)$/.test(source)) return "The pipeline";
  if (source !== "parent_pipeline") return `The ${source} pipeline`;
  // Nothing else tells one parent's children apart.
  const jobs = [...new Set(body.texts("builds", "name"))].sort();
  return (
    pipeline.text("name") ??
    (jobs.length > 3 ? `${jobs[0]} and others (${digest(jobs.join()).slice(0, 6)})` : jobs.join(", ") || "The pipeline")
  );
}

/** A merge request's source branch is its author's, and may be called anything. */
function branchOf(pipeline: Fields, request: Fields, repository: Repository): string | undefined {
  const branch = request.text("source_branch");
  if (!branch) return pipeline.text("ref");
  const isOfFork = request.text("source_project_id") !== request.text("target_project_id");
  const isOfRequest = branch === repository.defaultBranch && pipeline.text("source") !== "push";
  return isOfFork || isOfRequest ? `merge request ${request.text("iid")}` : branch;
}

function pipelineDrafts(pipeline: Fields, body: Fields, repository: Repository): Draft[] {
  const failedJobs = body.list("builds").filter((job) => job.text("status") === "failed");
  const branch = branchOf(pipeline, body.at("merge_request"), repository);
  const check = {
    name: pipelineName(pipeline, body),
    branch: pipeline.text("source") === "parent_pipeline" ? `${branch} (child pipeline)` : branch,
    outcome: pipeline.text("status"),
    at: pipeline.text("finished_at", "created_at"),
    url: pipeline.text("url"),
    details: failedJobs.map((job) => job.text("name")).join(", "),
    run: { scheme: "pipeline", id: pipeline.text("id"), commit: pipeline.text("sha") },
    links: body.list("merge_request").map((request) => idOf(request, repository)),
  };
  return checkDrafts(check, repository);
}
