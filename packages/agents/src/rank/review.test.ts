import { tiers } from "@muster/schema";
import { expect, test } from "vitest";
import { taskDocument } from "../audit/task.fixture.ts";
import { checkRankOpinion, withRankOpinion } from "./review.ts";

const own = { score: 9.6, reasons: ["outage"], factors: [], scored_by: "rules", changes_at: null };

test("a change is bounded, and never lowers a critical task", () => {
  expect(checkRankOpinion({ change: -1 }, taskDocument()).accepted).toEqual({ change: -1 });
  expect(checkRankOpinion({ change: 9 }, taskDocument()).rejected).toBeDefined();
  expect(checkRankOpinion({ change: -0.1 }, taskDocument({ urgency: "critical" })).rejected).toBeDefined();
});

test("the explanation gives the change that really took place", () => {
  expect(withRankOpinion(own, taskDocument(), { change: 1 })).toMatchObject({
    score: 10,
    reasons: ["outage", "raised by a model (+0.4)"],
    scored_by: "model",
  });
});

test("a model does not reorder live incidents", () => {
  expect(withRankOpinion(own, taskDocument({ tier: tiers.live }), { change: 1 })).toEqual(own);
});
