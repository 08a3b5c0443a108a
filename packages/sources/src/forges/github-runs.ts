import { basename } from "node:path/posix";
import type { Draft } from "../draft.ts";
import type { Fields } from "../json/fields.ts";
import { checkDrafts, type Repository } from "./repository.ts";

/** A webhook's workflow run, job or check run, of GitHub or Gitea. */
export function runDrafts(body: Fields, repository: Repository): Draft[] {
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
    links: run.texts("pull_requests", "number").map((number) => `${repository.name}#${number}`),
  };
  return checkDrafts(check, repository);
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
