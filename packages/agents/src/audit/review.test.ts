import { expect, test } from "vitest";
import { auditTask } from "./audit.ts";
import { checkAuditOpinion, withAuditOpinion } from "./review.ts";
import { taskDocument } from "./task.fixture.ts";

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
