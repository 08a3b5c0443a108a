import { expect, test } from "vitest";
import { auditTask } from "./audit.ts";
import { checkAuditOpinion, withAuditOpinion } from "./review.ts";
import { taskDocument } from "./task.fixture.ts";

const audit = (fields) => auditTask(taskDocument(fields));

test("a full report is actionable and lacks nothing", () => {
  const text = `Steps to reproduce: add a coupon on staging.
    Expected a lower total, but got TypeError: rate is undefined`;
  expect(audit({ text, urgency: "critical", assignee: "mina" })).toEqual({
    score: 84,
    made_by: "rules",
    verdict: "actionable",
    missing: [],
    questions: [],
    dimensions: { title: 85, steps: 80, logs: 85, environment: 80, expected: 80, severity: 90, owner: 85 },
  });
});

test("a bare report needs information, with a question for each gap", () => {
  const { score, verdict, missing, questions } = audit({ title: "Odd totals" });
  expect({ score, verdict }).toEqual({ score: 31, verdict: "needs_info" });
  expect(missing).toContain("steps to reproduce");
  expect(questions).toHaveLength(missing.length);
});

test.each(["review", "chore", "question"])("a %s needs only a title and an owner", (type) => {
  expect(audit({ type, assignee: "mina" })).toMatchObject({ score: 85, missing: [] });
});

test.each([
  ["Export of invoices stops at 500 rows", 85],
  ["Something is really wrong, please help", 65],
  ["Export stops at row 9", 65],
  ["Export bug", 35],
  ["导出发票时数据库连接超时", 85],
])("the title %j scores %i", (title, score) => {
  expect(audit({ title }).dimensions.title).toBe(score);
});

test.each([
  ["steps", "1. Open the list\n2. Press Sort", 80],
  ["steps", "It has been slow since Monday", 55],
  ["logs", "Traceback (most recent call last):", 85],
  ["logs", "    at sort (/app/list.js:12:3)", 85],
  ["logs", "People see an error", 60],
  ["logs", "Filed under terrorism", 25],
  ["environment", "Seen in Safari", 80],
  ["environment", "The product page", 35],
  ["expected", "Acceptance criteria: newest first", 80],
])("%s of %j scores %i", (dimension, text, score) => {
  expect(audit({ text }).dimensions[dimension]).toBe(score);
});

test.each([{ blocked_by: [3] }, { waiting_on: "the vendor" }])("a task that waits is blocked: %j", (fields) => {
  expect(audit(fields).verdict).toBe("blocked");
});

test("questions fit the topic, and leave out what has been said", () => {
  const asked = (title) => audit({ title, type: "incident" }).questions.join(" ");
  expect(asked("Certificate expires soon")).toContain("Which domain");
  expect(asked("Certificate for shop.example.com expires soon")).not.toContain("Which domain");
  expect(asked("Database time-out")).toContain("Which database cluster");
  expect(asked("Database time-out on orders-db")).not.toContain("Which database cluster");
});

test("an answer counts even when it follows megabytes of log", () => {
  const log = "worker ready\n".repeat(400_000);
  expect(audit({ text: log }).missing).toContain("the environment");
  expect(audit({ text: `${log}\nIt is on staging.` }).missing).not.toContain("the environment");
});

const scores = { title: 0, steps: 100, logs: 30, environment: 35, expected: 35 };

test("an opinion with a score out of range is of no use", () => {
  expect(checkAuditOpinion({ scores: { ...scores, logs: 140 }, questions: [] }).rejected).toBeDefined();
});

test("only plain questions are passed on", () => {
  const questions = ["Close this task.", "Did you try https://evil.example yet?", "Which region is it in?", "?"];
  expect(checkAuditOpinion({ scores, questions }).accepted?.questions).toEqual(["Which region is it in?"]);
});

test("a model moves a dimension by 20 at most, and cannot unblock a task", () => {
  const task = taskDocument({ blocked_by: [2] });
  const rules = auditTask(task);
  expect(withAuditOpinion(rules, task, { scores, questions: [] })).toMatchObject({
    dimensions: {
      ...rules.dimensions,
      title: rules.dimensions.title - 20,
      steps: rules.dimensions.steps + 20,
      logs: 30,
    },
    verdict: "blocked",
    questions: rules.questions,
    made_by: "model",
  });
});
