import type { SignalField, StableId } from "@muster/schema";
import { type Draft, digest, type Fields, facts, stableId } from "@muster/sources";

export interface Repository {
  source: string;
  /** `owner/name`, after its host unless that is github.com or gitlab.com. */
  name: string;
  /** The forge's own id for it, which outlasts a new name or owner. */
  id?: string;
  host?: string;
  defaultBranch?: string;
}

export interface Check {
  name: string | undefined;
  /** What it ran on. Only a run of the branch itself has the branch's bare name, and so speaks for it. */
  branch: string | undefined;
  outcome: string | undefined;
  at: string | undefined;
  url: string | undefined;
  details?: string;
  run: { scheme: string; id: string | undefined; commit: string | undefined };
  links: string[];
}

const ITEM_PATH = /(?:\/-)?\/(?:issues|work_items|pulls?|merge_requests)\/(\d+)\/?$/;
const CLOSING =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]{1,10}(https?:\/\/[\w.:/-]{1,300}\/\d+|[\w./-]{0,200}#\d+|[A-Z][A-Z\d]{1,9}-\d+)\b/gi;
/** Pull request templates show their examples in comments and code. */
const NOT_PROSE = /<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)|`[^`\n]{1,200}`/g;

/** The repository's name and the item's number in the address of a repository, issue or pull request. */
export function locate(address: string | undefined): { name: string; host: string; number?: string } | undefined {
  const url = URL.parse(address ?? "");
  if (!url) return undefined;
  const path = url.pathname.replace(ITEM_PATH, "").replace(/^\/|\/$/g, "");
  const name = /^git(hub|lab)\.com$/.test(url.host) ? path : `${url.host}/${path}`;
  return { name, host: url.host, number: ITEM_PATH.exec(url.pathname)?.[1] };
}

/** The stable id of a thing that is known by its place in a repository, as `#12` is. */
export function stableIn({ id, host }: Repository, place: string): StableId | undefined {
  return host ? stableId("repository", id && id + place, host) : undefined;
}

/** The ids of the items that follow a closing keyword. */
function closingReferences(text: string, repository: Repository): string[] {
  const host = /^[^/]*[.:][^/]*\//.exec(repository.name)?.[0] ?? "";
  return [...text.replace(NOT_PROSE, " ").matchAll(CLOSING)].flatMap(([, reference = ""]) => {
    if (reference.startsWith("#")) return repository.name + reference;
    if (reference.includes("#")) return host + reference;
    if (!reference.includes("/")) return /^([Mm]u|[A-Z\d]+)-/.test(reference) ? reference.toUpperCase() : [];
    const item = locate(reference);
    return item?.number ? `${item.name}#${item.number}` : [];
  });
}

/** Git closes its own forge's issues and Muster's tasks. Another tracker decides for itself. */
function closable(references: string[]): string[] {
  return references.filter((reference) => reference.includes("#") || reference.startsWith("MU-"));
}

/** Closing keywords say what a pull request is for. They close it only on a merge into the default branch. */
export function pullDraft(
  pull: { body?: string; target?: string; merged: boolean; closed: boolean; isDraft: boolean; reviewers: unknown[] },
  repository: Repository,
): Draft {
  const { body = "", target, merged, closed, isDraft } = pull;
  const fixes = closingReferences(body, repository);
  const closes = merged && target !== undefined && target === repository.defaultBranch ? closable(fixes) : [];
  const state = merged ? "done" : closed ? "dismissed" : isDraft ? "in_progress" : "open";
  return { kind: "pull_request", state, reviewers: isDraft ? [] : pull.reviewers, fixes, closes };
}

/** What a pull request closes is known only from a record that has its target and the default branch. */
export function unsaidOfTarget(target: string | undefined, repository: Repository): SignalField[] {
  return target === undefined || repository.defaultBranch === undefined ? ["closes"] : [];
}

/** A commit has no time of its own: what counts is when it reached its branch. */
export function commitDrafts(push: Fields, repository: Repository): Draft[] {
  const landed = push.text("ref") === `refs/heads/${repository.defaultBranch}`;
  return push
    .list("commits")
    .filter((commit) => landed || commit.get("distinct") !== false)
    .map((commit) => {
      const message = commit.text("message") ?? "(no message)";
      const references = closingReferences(message, repository);
      return {
        source: repository.source,
        id: `${repository.name}@${commit.text("id")}`,
        kind: "message",
        title: message.split("\n", 1)[0],
        body: message,
        created: commit.text("timestamp"),
        author: commit.text("author.username", "author.email", "author.name"),
        url: commit.text("url"),
        links: references,
        closes: landed ? closable(references) : [],
        automated: true,
      };
    });
}

/** A check on a branch is an alert that fires when it fails and resolves when it passes. */
export function checkDrafts(check: Check, repository: Repository): Draft[] {
  const failed = /^(fail(ure|ed)|timed_out|startup_failure)$/.test(check.outcome ?? "");
  if (!failed && check.outcome !== "success") return [];
  const { name = "The build", branch = "a detached commit" } = check;
  const group = `${repository.name}/checks/${branch}`;
  const { scheme, id, commit } = check.run;
  const number = Number(id);
  const run = commit && Number.isSafeInteger(number) ? { scheme, number, commit: digest(commit) } : undefined;
  return [
    {
      source: repository.source,
      id: `${group}/${name}`,
      kind: "alert",
      title: `${name} fails on ${branch} in ${repository.name}`,
      body: facts({ Outcome: check.outcome, Details: check.details }),
      at: check.at,
      state: failed ? "open" : "done",
      url: check.url,
      urgency: branch === repository.defaultBranch ? "high" : "low",
      type: "bug",
      links: check.links,
      group,
      provenance: { stable: stableIn(repository, `/checks/${branch}/${name}`), run },
    },
  ];
}
