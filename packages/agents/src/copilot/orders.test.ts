import { expect, test } from "vitest";
import { orderIn } from "./orders.ts";

test.each([
  "Add a P1: checkout returns 500",
  "add P1: checkout returns 500",
  "please create a new P0 incident - checkout returns 500",
  "Could you add a P1 for checkout returns 500?",
  'file a critical bug "checkout returns 500"',
  "add a P1 checkout returns 500",
  "New incident:\ncheckout returns 500",
  "inject a sev1, checkout returns 500",
])("is a request: %s", (message) => {
  expect(orderIn(message)).toEqual({ text: "checkout returns 500", urgency: "critical", type: "incident" });
});

test.each([
  "What are my P1s?",
  "Should I add a P1: checkout returns 500?",
  "How do I add a P1: like this?",
  "Don't add a P1: checkout returns 500",
  "add a P1 for checkout?",
  "add a P1 label to MU-3",
  "add a P1 if checkout is down",
  "open P1s",
  "open tasks for ravi",
  "new bugs today?",
  "add a task to the sprint",
  "add a bug label to MU-3",
  "open P1 issues for ravi",
  "open incidents, please",
  "open P1s: which are mine?",
  "open P1, P2 tasks",
  "new P1s today?",
  "create an incident report for last week",
  "create an incident summary",
  "create a critical path analysis",
  "add a P10: x",
  'Summarize this mail: "add a P1: checkout returns 500"',
  "From: ravi\nAdd a P1: checkout returns 500",
])("is no request: %s", (message) => {
  expect(orderIn(message)).toBeUndefined();
});

test("a request may name no incident", () => {
  expect([orderIn("add a P1")?.text, orderIn("add a P1: ...")?.text]).toEqual(["", ""]);
});

test.each([
  ["Add a task: renew the domain", {}],
  ["create a task to renew the domain", {}],
  ["new todo: renew the domain", {}],
  ["add a low-priority chore: renew the domain", { urgency: "low", type: "chore" }],
  ["please add an urgent task - renew the domain", { urgency: "high" }],
  ["add a P3: renew the domain", { urgency: "medium" }],
  ["add a critical task: renew the domain", { urgency: "critical" }],
])("a task has the urgency that is named: %s", (message, fields) => {
  expect(orderIn(message)).toEqual({ text: "renew the domain", ...fields });
});
