import { readFile, signalsOf } from "@muster/sources/read.fixture";
import { expect, test } from "vitest";

const site = "https://github.com/shop/cart";
const hook = {
  sender: { login: "mina" },
  repository: { full_name: "shop/cart", html_url: site, default_branch: "main" },
};
const issue = {
  number: 7,
  title: "Total is wrong",
  state: "open",
  html_url: `${site}/issues/7`,
  labels: [{ name: "priority: high" }, { name: "bug" }],
  updated_at: "2027-01-04T10:00:00Z",
};
const pull = {
  ...issue,
  number: 8,
  state: "closed",
  merged: true,
  base: { ref: "main" },
  body: "Fixes #7, closes shop/api#2 and MU-9. Resolves: MU-3, fixes OPS-1 <!-- fixes #1 --> prefixes #5",
};

test("an issue is the same signal by webhook, form, REST, search and gh", async () => {
  const [expected] = await signalsOf({ ...hook, action: "opened", issue });
  expect(expected).toMatchObject({ source: "github", id: "shop/cart#7", urgency: "high", type: "bug" });
  const listed = {
    ...issue,
    html_url: undefined,
    updated_at: undefined,
    url: issue.html_url,
    state: "OPEN",
    updatedAt: issue.updated_at,
  };
  for (const copy of [[issue], { total_count: 1, items: [issue] }, [listed]])
    expect(await signalsOf(copy)).toEqual([expected]);
  expect((await readFile(`payload=${encodeURIComponent(JSON.stringify({ ...hook, issue }))}`)).signals).toEqual([
    expected,
  ]);
});

test("the same number on another host, or with no address, is another item", async () => {
  const ids = await signalsOf([
    { ...issue, html_url: "https://git.example.com/shop/cart/issues/7" },
    { number: 7, title: "A" },
    { number: 7, title: "B" },
  ]);
  expect(ids[0]?.id).toBe("git.example.com/shop/cart#7");
  expect(ids[1]?.id).not.toBe(ids[2]?.id);
});

test("a pull request closes what its keywords name, only when merged into the default branch", async () => {
  const read = async (changes: object) => (await signalsOf({ ...hook, pull_request: { ...pull, ...changes } }))[0];
  expect(await read({})).toMatchObject({
    state: "done",
    fixes: ["shop/cart#7", "shop/api#2", "MU-3", "OPS-1"],
    closes: ["shop/cart#7", "shop/api#2", "MU-3"],
  });
  expect((await read({ base: { ref: "next" } }))?.closes).toBeUndefined();
  expect(await read({ merged: false })).toMatchObject({ state: "dismissed" });
  expect((await read({ merged: false }))?.closes).toBeUndefined();
});

test("a commit closes a task only on the default branch", async () => {
  const push = (ref: string) => ({ ...hook, ref, commits: [{ id: "abc", message: "Round once\n\nFixes MU-7" }] });
  expect((await signalsOf([push("refs/heads/main"), push("refs/heads/try")])).map(({ closes }) => closes)).toEqual([
    ["MU-7"],
    undefined,
  ]);
});

test("a comment is a message in its item's thread", async () => {
  const comment = {
    id: 5,
    body: "Seen again",
    html_url: `${issue.html_url}#issuecomment-5`,
    user: { login: "ci[bot]" },
  };
  const [, message] = await signalsOf({ ...hook, action: "created", issue, comment });
  expect(message).toMatchObject({ kind: "message", thread: "shop/cart#7", automated: true });
  expect(await signalsOf({ ...comment, issue_url: "any" })).toEqual([message]);
});

test("a failed check fires, a passed one resolves it, and a cancelled one says nothing", async () => {
  const run = (conclusion: string) => ({ ...hook, workflow_run: { name: "CI", head_branch: "main", conclusion } });
  const [failed, passed, ...rest] = await signalsOf(["failure", "success", "cancelled"].map(run));
  expect(failed).toMatchObject({ kind: "alert", state: "open", urgency: "high" });
  expect([passed?.id, passed?.state, rest]).toEqual([failed?.id, "done", []]);
});

test("only a run of the default branch itself speaks for it", async () => {
  const repository = { ...hook.repository, id: 1, forks_count: 2 };
  const run = { name: "CI", head_branch: "main", conclusion: "failure", event: "push", head_repository: { id: 1 } };
  const fork = (id: number) => ({ ...run, event: "pull_request", head_repository: { id, full_name: `u${id}/cart` } });
  const unbranched = (head_sha: string) => ({ check_run: { name: "CI", conclusion: "failure", head_sha } });
  const [own, renamed, ...others] = await signalsOf(
    [
      { workflow_run: run },
      { workflow_run: { ...run, name: "Deploy by ravi" }, workflow: { name: "CI" } },
      ...[fork(2), fork(3), { ...run, event: "pull_request" }].map((workflow_run) => ({ workflow_run })),
      { workflow_job: { name: "CI", head_branch: "main", conclusion: "failure" } },
      ...["a1", "b2"].map(unbranched),
    ].map((event) => ({ ...hook, repository, ...event })),
  );
  expect([own, renamed]).toMatchObject(Array(2).fill({ id: "shop/cart/checks/main/CI", urgency: "high" }));
  expect(others.map(({ urgency }) => urgency)).toEqual(Array(6).fill("low"));
  expect(new Set([own, ...others].map((signal) => signal?.group)).size).toBe(7);
});

test("Gitea's runs are named after their workflow's file, and a pull request's are its own", async () => {
  const run = (path: string, head_branch: string) => ({
    ...{ ...hook, sender: { login: "mina", username: "mina" } },
    workflow_run: { path, head_branch, conclusion: "success" },
  });
  const runs = [
    run("ci.yml@refs/heads/main", "main"),
    run("lint.yml@refs/heads/main", "main"),
    run("ci.yml@refs/pull/4/head", ""),
  ];
  expect((await signalsOf(runs)).map(({ id }) => id.replace("shop/cart/checks/", ""))).toEqual([
    "main/ci.yml",
    "main/lint.yml",
    "pull request 4/ci.yml",
  ]);
});

test("GitLab's child, scheduled and fork pipelines are each apart from the default branch's", async () => {
  const pipeline = (source: string, more = {}) => ({
    object_kind: "pipeline",
    project: { web_url: "https://gitlab.com/shop/cart", default_branch: "main" },
    object_attributes: { ref: "main", status: "failed", source },
    ...more,
  });
  const merge_request = { iid: 4, source_branch: "main", source_project_id: 2, target_project_id: 1 };
  const signals = await signalsOf([
    pipeline("push"),
    pipeline("schedule"),
    ...["docs", "api"].map((name) => pipeline("parent_pipeline", { builds: [{ name }] })),
    pipeline("merge_request_event", { merge_request }),
  ]);
  expect(signals.map(({ id, urgency }) => `${id.replace("shop/cart/checks/", "")}: ${urgency}`)).toEqual([
    "main/The pipeline: high",
    "main/The schedule pipeline: high",
    "main (child pipeline)/docs: low",
    "main (child pipeline)/api: low",
    "merge request 4/The pipeline: low",
  ]);
});

test("an internal note of GitLab's is private", async () => {
  const note = (internal: boolean) => ({ object_kind: "note", object_attributes: { id: 1, note: "Psst", internal } });
  expect((await signalsOf([note(true), note(false)])).map((signal) => signal.private)).toEqual([true, undefined]);
});

test("Gitea is told from GitHub by its accounts", async () => {
  expect(await signalsOf({ ...hook, sender: { login: "mina", username: "mina" }, issue })).toMatchObject([
    { source: "gitea" },
  ]);
});

test("GitLab's issue and merge request of one number are two items, alike by webhook and REST", async () => {
  const project = { web_url: "https://gitlab.com/shop/web/cart", default_branch: "main" };
  const item = { iid: 1, title: "Cart", state: "merged", description: "Closes #1" };
  const signals = await signalsOf([
    { object_kind: "issue", project, object_attributes: { ...item, state: "opened" } },
    { ...item, state: "closed", web_url: `${project.web_url}/-/issues/1` },
    { object_kind: "merge_request", project, object_attributes: { ...item, target_branch: "main" } },
  ]);
  expect(signals).toMatchObject([
    { id: "shop/web/cart#1", state: "open" },
    { id: "shop/web/cart#1", state: "done" },
    { id: "shop/web/cart!1", closes: ["shop/web/cart#1"] },
  ]);
});
