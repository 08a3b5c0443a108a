import { expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";

test.each([
  ["@jo cna you rotate the keys", "Rotate the keys"],
  ["@jo plase rotate the keys", "Rotate the keys"],
  ["@jo your turn to update the runbook", "Update the runbook"],
  ["@jo the invoice export needs fixing", "Fix the invoice export"],
  ["@jo - need the audit report", "Provide the audit report"],
  ["@jo any chance of a review on the caching PR?", "Review the caching PR"],
  ["@jo kannst du bitte das Zertifikat erneuern?", "Das Zertifikat erneuern"],
  ["@jo 証明書を更新してください", "証明書を更新"],
  ["Prices are in cents. @jo can you update the app to match?", "Update the app to match: Prices are in cents"],
])("%j asks jo to %j", (body, title) => {
  expect(workIn({ body })).toMatchObject([{ title, assignee: "jo" }]);
});

test.each([
  ["within five days", "2027-01-10"],
  ["in a couple of days", "2027-01-07"],
  ["within 48h", "2027-01-07T10:00:00.000Z"],
  ["the day after tomorrow", "2027-01-07"],
  ["before month end", "2027-01-31"],
])("%j is a deadline", (words, due) => {
  expect(workIn({ body: `@jo can you rotate the keys ${words}` })).toMatchObject([{ title: "Rotate the keys", due }]);
});

test.each([
  ["The replica is lagging", "bug"],
  ["Pods keep restarting", "bug"],
  ["The nightly backup didn't run", "bug"],
  ["Totals on the invoice are wrong", "bug"],
  ["Users can see other users' invoices", "security"],
])("%j reports a fault", (body, type) => {
  expect(workIn({ body })).toMatchObject([{ role: "report", type }]);
});

test.each([
  "~~Bo to write the proposal~~",
  "Bo to write the proposal (done)",
  "DONE: Bo to write the proposal",
  "Bo to write the proposal ✅",
  "Bo to write the proposal - cancelled",
])("the action item %j is finished", (item) => {
  expect(findingsOf({ kind: "meeting", body: `Action items\n- ${item}` })).toMatchObject([{ state: "done" }]);
});

test("an action item that only ends in the word done is open", () => {
  const body = "Action items\n- Bo to get the proposal done";
  expect(findingsOf({ kind: "meeting", body })).toMatchObject([{ state: "open" }]);
});

test("in stand-up notes, a plan belongs to the person whose section it is in", () => {
  const body = "## Ana\nYesterday: fixed the login\nToday: finish the migration\n\n## Bo\n- Will write the load test";
  expect(workIn({ kind: "meeting", title: "Stand-up", body })).toMatchObject([
    { title: "Finish the migration", assignee: "Ana" },
    { title: "Write the load test", assignee: "Bo" },
  ]);
});

test("a hand-over before a holiday is no automatic reply", () => {
  const body = "I will be out of the office next week. For anything urgent call Raj. Could you renew the certificate?";
  expect(workIn({ kind: "email", title: "Hand-over", body })).toMatchObject([{ title: "Renew the certificate" }]);
});

test("an unlabelled user story is a feature", () => {
  expect(workIn({ kind: "issue", title: "As a user I want to export my data" })).toMatchObject([{ type: "feature" }]);
});

test("an accent stored as a separate character stays in the name", () => {
  expect(workIn({ body: "@rene\u0301e can you rotate the keys" })).toMatchObject([{ assignee: "ren\u00e9e" }]);
});
