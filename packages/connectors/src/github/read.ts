import { basename } from "node:path/posix";
import type { SignalField, SourceState, StableId } from "@muster/schema";
import type { Draft, Fields, Intake, Origins, Shape } from "@muster/sources";
import { digest, meaningOfLabels, stableId, typeOf, unsaidBy } from "@muster/sources";
import { checkDrafts, commitDrafts, locate, pullDraft, type Repository, stableIn, unsaidOfTarget } from "../forge.ts";

const REVIEW_REQUESTS = ["requested_reviewers", "requested_teams", "reviewRequests"];

const ASKED_FIELDS: Origins = {
  body: ["body"],
  state: ["state", "closed"],
  created: ["createdAt", "created_at"],
  author: ["author", "user"],
  assignee: ["assignees", "assignee"],
  due: ["milestone", "due_date"],
  labels: ["labels"],
  urgency: ["labels"],
  type: ["labels", "issueType", "type"],
};

/** GitHub's webhooks, REST records and `gh --json` output. Gitea and Forgejo send the same shapes. */
export const shapes: Shape[] = [
  {
    recognises: (body) => body.has("sender.login") || body.has("repository.full_name", "commits") || body.has("zen"),
    read: readWebhook,
  },
  { recognises: (item) => typeof item.get("number") === "number" && item.has("title"), read: readListed },
  {
    recognises: (comment) => comment.has("issue_url", "html_url", "body"),
    read: (comment) => commentDrafts(comment, comment, repositoryOf(comment, comment.text("html_url"))),
  },
];

function readWebhook(body: Fields): Draft[] {
  const repository = repositoryOf(body, body.text("repository.html_url"));
  if (body.has("commits", "ref")) return commitDrafts(body, repository);
  if (body.at("check_run", "workflow_job", "workflow_run").value) return runDrafts(body, repository);
  const item = body.at("pull_request", "issue");
  if (!item.value) return [];
  const action = body.text("action");
  const comment = body.at("comment", "review");
  const ifDeleted = (draft: Draft): Draft => (action === "deleted" ? gone(draft) : draft);
  if (comment.value) {
    const comments = commentDrafts(comment, item, repository).map(ifDeleted);
    // Beside a comment, a pull request comes dressed as an issue, and has nothing new to say.
    return item.get("pull_request") ? comments : [itemDraft(item, repository), ...comments];
  }
  const draft = itemDraft(item, repository);
  if (action !== "transferred") return [ifDeleted(draft)];
  const moved = body.at("changes.new_issue");
  return moved.value
    ? [gone(draft), itemDraft(moved, { ...repositoryOf(body, moved.text("html_url")), id: undefined })]
    : [gone(draft)];
}

/** Keeps its time: of two versions with one time, the closed one wins. */
function gone(draft: Draft): Draft {
  return { ...draft, state: "dismissed" };
}

function readListed(item: Fields, intake: Intake): Draft[] {
  const repository = repositoryOf(item, item.text("html_url", "url"));
  if (!repository.name) {
    intake.warn('These items have no address, so they cannot be matched with other copies. Add "url" to --json.');
    repository.name = digest(item.text("id", "createdAt", "created_at", "title") ?? "").slice(0, 8);
  }
  const comments = Array.isArray(item.get("comments")) ? item.list("comments") : [];
  return [itemDraft(item, repository), ...comments.flatMap((comment) => commentDrafts(comment, item, repository))];
}

function repositoryOf(record: Fields, address: string | undefined): Repository {
  const place = locate(address?.replace("//api.github.com/repos/", "//github.com/"));
  return {
    // Only Gitea gives an account a `username` beside its `login`.
    source: record.text("sender.username", "user.username") ? "gitea" : "github",
    name: place?.name ?? record.text("repository.full_name", "repository.nameWithOwner") ?? "",
    id: record.text("repository.id", "base.repo.id"),
    host: place?.host,
    defaultBranch: record.text("repository.default_branch", "base.repo.default_branch"),
  };
}

function itemDraft(item: Fields, repository: Repository): Draft {
  const meaning = meaningOfLabels(item.texts(item.has("labels.nodes") ? "labels.nodes" : "labels", "name"));
  const issue: Draft = {
    ...meaning,
    source: repository.source,
    id: `${repository.name}#${item.text("number")}`,
    kind: "issue",
    title: item.text("title"),
    body: item.text("body"),
    at: item.text("updated_at", "updatedAt", "closedAt", "created_at", "createdAt"),
    state: issueState(item),
    created: item.text("created_at", "createdAt"),
    author: item.text("user.login", "author.login"),
    url: item.text("html_url", "url"),
    assignee: item.text("assignee.login", "assignees.0.login", "assignees.nodes.0.login"),
    due: item.text("due_date", "milestone.due_on", "milestone.dueOn")?.slice(0, 10),
    type: typeOf(item.text("type.name", "issueType.name")) ?? meaning.type,
  };
  const isPull =
    item.text("base.ref", "baseRefName", "headRefName") ||
    item.get("pull_request") ||
    /\/pulls?\/\d+$/.test(item.text("html_url", "url") ?? "");
  // Of `gh` and GraphQL, which have no `html_url`, one gets only the fields that one asks for.
  const unsaid = item.has("html_url") ? [] : unsaidBy(item, ASKED_FIELDS);
  const stable = stableOf(item, repository);
  if (!isPull) return { ...issue, provenance: { stable, unsaid } };
  const provenance = { stable, unsaid: [...unsaid, ...unsaidOfPull(item, repository)] };
  return { ...issue, ...pullFields(item, repository), provenance };
}

/** In the events and lists of issues, a pull request has neither reviewers nor a target. */
function unsaidOfPull(pull: Fields, repository: Repository): SignalField[] {
  const origins = { reviewers: ["base", ...REVIEW_REQUESTS], fixes: ["html_url", "body"] };
  return [...unsaidBy(pull, origins), ...unsaidOfTarget(pull.text("base.ref", "baseRefName"), repository)];
}

/** A pull request has another `id` as an issue, but one node id, which `gh` gives as its `id`. Gitea has no node ids. */
function stableOf(item: Fields, repository: Repository): StableId | undefined {
  const number = `#${item.text("number")}`;
  const { host, source } = repository;
  const id = item.text("id");
  const node = item.text("node_id") ?? (/\D/.test(id ?? "") ? id : undefined);
  if (!host) return undefined;
  // GitHub has two formats of node id, and may give one item in either.
  if (node) return stableId(/^[A-Z]+_/.test(node) ? "node" : "legacy-node", node + number, host);
  if (source === "gitea" || !id || item.get("pull_request")) return stableIn(repository, number);
  return stableId(item.has("base") ? "pull" : "issue", id + number, host);
}

function issueState(item: Fields): SourceState {
  if (!/^(closed|merged)$/i.test(item.text("state") ?? "") && !item.is("closed")) return "open";
  return /^(not_planned|duplicate)$/i.test(item.text("state_reason", "stateReason") ?? "") ? "dismissed" : "done";
}

function pullFields(pull: Fields, repository: Repository): Draft {
  const merged =
    pull.is("merged") ||
    pull.text("state") === "MERGED" ||
    !!pull.text("merged_at", "mergedAt", "pull_request.merged_at");
  const isDraft = pull.is("draft") || pull.is("isDraft") || pull.is("pull_request.draft");
  const reviewers = REVIEW_REQUESTS.flatMap((list) => pull.texts(list, "login", "slug", "name"));
  const [body, target] = [pull.text("body"), pull.text("base.ref", "baseRefName")];
  return pullDraft({ body, target, merged, closed: issueState(pull) !== "open", isDraft, reviewers }, repository);
}

function commentDrafts(comment: Fields, item: Fields, repository: Repository): Draft[] {
  const body = comment.text("body", "content")?.trim();
  if (!body) return [];
  const url = comment.text("html_url", "url");
  const thread = `${repository.name}#${item.text("number") ?? locate(url)?.number}`;
  const author = comment.text("user.login", "author.login");
  return [
    {
      source: repository.source,
      // Only its address names a comment alike in REST and in `gh`.
      id: `${thread}/${url?.split("#")[1] ?? comment.text("id") ?? digest(body)}`,
      kind: "message",
      body,
      at: comment.text("updated_at", "submitted_at", "created_at", "createdAt"),
      author,
      url,
      thread,
      automated: comment.text("user.type") === "Bot" || /\[bot\]$|^github-actions$/.test(author ?? ""),
    },
  ];
}

/** A webhook's workflow run, job or check run, of GitHub or Gitea. */
function runDrafts(body: Fields, repository: Repository): Draft[] {
  const run = body.at("check_run", "workflow_job", "workflow_run");
  // Gitea gives a run no name, and a path such as `ci.yml@refs/heads/main`.
  const [, file, ref] = /^(.+?)(?:@(refs\/.*))?$/s.exec(run.text("path") ?? "") ?? [];
  // A workflow's `run-name` gives each of its runs another name.
  const workflow = body.has("workflow_run") && run.text("name") ? body.text("workflow.name") : undefined;
  const check = {
    name: workflow ?? run.text("name") ?? (file && basename(file)),
    branch: branchOf(run, ref, body, repository),
    outcome: run.text("conclusion"),
    at: run.text("completed_at", "updated_at"),
    url: run.text("html_url"),
    details: run.text("output.summary", "output.title"),
    run: { ...runOf(run, body), commit: run.text("head_sha") },
    links: run.texts("pull_requests", "number").map((number) => `${repository.name}#${number}`),
  };
  return checkDrafts(check, repository);
}

/** A job of GitHub Actions also comes as a check run, and then only its address names its workflow's run. */
function runOf(run: Fields, body: Fields): { scheme: string; id: string | undefined } {
  const inAddress =
    run.text("app.slug") === "github-actions" && /\/actions\/runs\/(\d+)/.exec(run.text("html_url") ?? "");
  if (inAddress) return { scheme: "workflow", id: inAddress[1] };
  if (body.has("check_run")) return { scheme: "suite", id: run.text("check_suite.id") };
  return { scheme: "workflow", id: run.text(body.has("workflow_job") ? "run_id" : "id") };
}

/** The `head_branch` of a pull request's run is its author's branch, which may be called anything. */
function branchOf(run: Fields, ref: string | undefined, body: Fields, repository: Repository): string | undefined {
  const pull = /^refs\/pull\/(\d+)\//.exec(ref ?? "")?.[1];
  if (pull) return `pull request ${pull}`;
  const branch = run.text("head_branch", "check_suite.head_branch");
  if (!branch) return ref?.replace(/^refs\//, "") ?? run.text("head_sha")?.slice(0, 12);
  if (isOfFork(run, body)) return `${run.text("head_repository.full_name", "head_repository.id")}:${branch}`;
  if (branch !== repository.defaultBranch) return branch;
  if (run.text("event")?.startsWith("pull_request")) return `a pull request from ${branch}`;
  // A job of GitHub Actions does not say whose branch it ran on. Its workflow's run, which follows, does.
  const isJob = body.has("workflow_job") || run.text("app.slug") === "github-actions";
  const mayBeOfFork = isJob && repository.source === "github" && Number(body.text("repository.forks_count")) > 0;
  return mayBeOfFork ? `${branch} or a fork's ${branch}` : branch;
}

function isOfFork(run: Fields, body: Fields): boolean {
  const key = ["id", "full_name"].find((it) => run.text(`head_repository.${it}`) && body.text(`repository.${it}`));
  return key !== undefined && run.text(`head_repository.${key}`) !== body.text(`repository.${key}`);
}
