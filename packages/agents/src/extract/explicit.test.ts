import { expect, test } from "vitest";
import { findingsOf } from "./extract.fixture.ts";

test("a closed issue is still one item, whatever its body asks", async () => {
  const findings = await findingsOf({
    kind: "issue",
    title: "bug",
    body: "Please fix the cart. I'll add a test.",
    state: "done",
  });
  expect(findings).toMatchObject([{ role: "item", title: "bug", state: "done" }]);
  expect(findings[0].dropped).toBeUndefined();
});

test("each requested reviewer gets a review", async () => {
  expect(
    await findingsOf({ kind: "pull_request", title: "Add coupons", assignee: "jo", reviewers: ["mina", "ravi"] }),
  ).toMatchObject([
    { role: "item", assignee: "jo" },
    { role: "review", type: "review", title: "Review: Add coupons", assignee: "mina" },
    { role: "review", assignee: "ravi" },
  ]);
});

test.each([
  [{ title: "Checkout is down" }, "critical", "words"],
  [{ title: "Checkout is down", urgency: "low" }, "low", "source"],
  [{ title: "Slow cart", labels: ["priority: P1"] }, "high", "source"],
  [{ title: "Cart errors", body: "The cart is down for all customers." }, "critical", "words"],
  [{ title: "Staging is down" }, "high", "words"],
  [{ title: "Client retries for ever", body: "The node is down in this unit test." }, "medium", "default"],
  [{ title: "Cache lookups", body: "A slow resolver once caused an outage." }, "medium", "default"],
])("the issue %j is %s", async (fields, urgency, urgency_from) => {
  expect(await findingsOf({ kind: "issue", ...fields })).toMatchObject([{ urgency, urgency_from }]);
});

test("an issue untouched for 30 days starts in the backlog, and an alert that still fires does not", async () => {
  const old = { title: "Disk fills up", at: "2026-11-01T00:00:00.000Z" };
  expect(await findingsOf({ ...old, kind: "issue" })).toMatchObject([{ starts_in: "backlog" }]);
  expect(await findingsOf({ ...old, kind: "alert" })).toMatchObject([{ starts_in: "todo", type: "incident" }]);
});

test.each([
  ["x", { title: "x" }],
  ["remind me to renew the domain by Jan 20", { title: "Renew the domain", due: "2027-01-20", assignee: "dana" }],
  ["Backup failed on the replica - db-2", { title: "Backup failed on the replica - db-2", type: "bug" }],
])("the capture %j is a task, however old or short", async (body, expected) => {
  const findings = await findingsOf({ kind: "note", body, capture: {} }, { since: "2028-01-01T00:00:00.000Z" });
  expect(findings).toMatchObject([{ role: "capture", starts_in: "todo", ...expected }]);
  expect(findings[0].dropped).toBeUndefined();
});

test("a note with only a title is someone's to-do", async () => {
  expect(await findingsOf({ kind: "note", title: "Buy milk" })).toMatchObject([{ role: "capture", title: "Buy milk" }]);
});

test("an event holds no work", async () => {
  expect(await findingsOf({ kind: "event", title: "Please review the roadmap" })).toEqual([]);
});

test("a label is read by its words: history is no story", async () => {
  expect(await findingsOf({ kind: "issue", title: "Export fails", labels: ["history"] })).toMatchObject([
    { type: "bug" },
  ]);
});

test("an unlabelled user story is a feature", async () => {
  expect(await findingsOf({ kind: "issue", title: "As a user I want to export my data" })).toMatchObject([
    { type: "feature" },
  ]);
});
