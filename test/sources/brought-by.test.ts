import { expect, test } from "vitest";
import { type Muster, startMuster } from "../support/muster.ts";
import { startGithub } from "../support/services.ts";
import { addGithubHook, addPoller, githubEvent, githubIssue, pollAfter, SECRET, upload } from "../support/sources.ts";
import { poolOf } from "../support/sql.ts";

/** By the number of each issue, the name of the source that brought it. */
async function broughtBy({ runtime }: Muster) {
  const rows = await poolOf(runtime)`select source_id, name from signals left join sources on sources.id = brought_by`;
  return Object.fromEntries(rows.map(({ source_id, name }) => [source_id.split("#")[1], name]));
}

test("a signal knows the webhook that brought it, through a file's version and a new secret, until that is removed", async () => {
  const muster = await startMuster();
  const send = await addGithubHook(muster);
  await send(githubEvent({ issue: githubIssue(1) })).then(muster.settled);
  expect(await upload(muster, [githubIssue(1, { updated_at: "2027-01-04T08:30:00Z" }), githubIssue(2)])).toBe(2);
  expect(await broughtBy(muster)).toEqual({ 1: "github", 2: null });
  await muster.api("source_add", { type: "github", secret: `${SECRET}-2`, replace: true });
  expect((await send(githubEvent({ issue: githubIssue(3) }))).status).toBe(401);
  expect(await broughtBy(muster)).toEqual({ 1: "github", 2: null });
  await muster.api("source_remove", { name: "github" });
  expect(await broughtBy(muster)).toEqual({ 1: null, 2: null });
});

test("a first poll and a later one name their source, also on an issue that a file had brought", async () => {
  const items = new Map([1, 2].map((n) => [n, githubIssue(n)]));
  const [muster, github] = await Promise.all([startMuster(), startGithub(items)]);
  await upload(muster, githubIssue(1));
  await addPoller(muster, "github-repo", { repo: "shop/cart", url: github.url });
  items.set(3, githubIssue(3, { updated_at: "2027-01-04T09:10:00Z" }));
  await pollAfter(muster);
  expect(await broughtBy(muster)).toEqual({ 1: "github-repo", 2: "github-repo", 3: "github-repo" });
});
