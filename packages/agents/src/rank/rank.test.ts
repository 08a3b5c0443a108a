import { readFileSync } from "node:fs";
import { defaultSettings, tiers } from "@muster/schema";
import { describe, expect, test } from "vitest";
import { taskDocument } from "../audit/task.fixture.ts";
import { factors } from "./factors.ts";
import { rankTask, warnOfOverload } from "./rank.ts";
import { checkRankOpinion, withRankOpinion } from "./review.ts";

const MONDAY = "2030-03-04T09:00:00.000Z";

function rank(fields = {}, { now = MONDAY, ...settings } = {}) {
  return rankTask(taskDocument(fields), { score: 60 }, { now, settings: { ...defaultSettings("UTC"), ...settings } });
}

const factor = (name, ...given) => rank(...given).factors.find((each) => each.name === name).score;

test("the score is the weighted sum of the seven factors", () => {
  const { score, factors, reasons } = rank({ urgency: "high", text: "Customers are affected in production." });
  expect(factors.map((each) => each.score)).toEqual([8.2, 8.4, 8.2, 4, 3, 8.38, 6]);
  expect(score).toBe(7.01);
  expect(reasons).toEqual(["in production or staging", "users affected", "high urgency"]);
});

test("an outage affects users without saying so", () => {
  expect(factor("customer_impact", { title: "The upload API is down" })).toBe(8.2);
});

test("an outage of staging affects no users", () => {
  expect(rank({ title: "The staging API is down" }).reasons).toEqual(["in production or staging"]);
});

test("a task with nothing remarkable still has a reason", () => {
  expect(rank().reasons).toEqual(["medium urgency"]);
});

describe("severity", () => {
  test.each([
    [{ urgency: "critical" }, 9.6],
    [{ type: "security" }, 8.8],
    [{ type: "incident" }, 8.8],
    [{ type: "incident", urgency: "low" }, 2.8],
  ])("of %j is %d", (fields, score) => {
    expect(factor("severity", fields)).toBe(score);
  });

  test("words order tasks of medium urgency, and never outweigh a stated one", () => {
    const grave = "Regression: crash and data loss on save";
    const slight = "Clean up typo in the test docs";
    const scores = [
      { title: slight, urgency: "high" },
      { title: grave },
      { text: "It crashes." },
      {},
      { title: slight },
      { title: grave, urgency: "low" },
    ].map((fields) => rank(fields).score);
    expect(scores).toEqual([...new Set(scores)].sort((a, b) => b - a));
    expect(rank({ title: grave }).reasons).toEqual(["data loss"]);
  });
});

test.each([
  "The download is slow to start.",
  "There is no outage and no data loss.",
  "If it ran twice it would be an outage.",
  "This is no longer blocking the release.",
  "Not in production. No customers are affected.",
  "The reader is blocking on the socket, as is the ad blocker.",
  "Files go to the staging directory, 500 rows at a time.",
  "It is blocked by the rewrite.",
])("%j raises nothing", (text) => {
  expect(rank({ text }).score).toBe(rank().score);
});

test.each([
  ["production_risk", { text: "The site is down." }, 9.8],
  ["production_risk", { text: "The gateway returns 502." }, 9.8],
  ["production_risk", { labels: ["production"] }, 8.4],
  ["customer_impact", { text: "This affects about 300 users." }, 8.2],
  ["customer_impact", { title: "Checkout fails on Safari" }, 8.2],
  ["customer_impact", { title: "Checkout test fails on Safari" }, 3.8],
  ["blocking", { text: "The token has expired." }, 7.8],
  ["blocking", { text: "We are waiting for the vendor's credentials." }, 7.8],
  ["blocking", { blocked_by: [4] }, 3],
])("%s of %j is %d", (name, fields, score) => {
  expect(factor(name, fields)).toBe(score);
});

test("a key customer is matched as a whole name, in any case and script", () => {
  const settings = { key_customers: ["Ono", "C++ (EU)", "青空商事"] };
  expect(rank({ text: "ONO asked twice." }, settings).reasons).toEqual(["key customer Ono"]);
  expect(factor("customer_impact", { text: "From c++ (eu)." }, settings)).toBe(9.5);
  expect(factor("customer_impact", { text: "これは青空商事からです" }, settings)).toBe(9.5);
  expect(factor("customer_impact", { text: "The monorepo." }, settings)).toBe(3.8);
});

describe("a deadline", () => {
  test("changes the score exactly when announced, at the team's midnights, across a clock change", () => {
    const steps = [];
    for (let now = "2030-03-01T09:00:00.000Z"; now !== null; ) {
      const at = (time) => rank({ due: "2030-03-12" }, { now: time, zone: "America/New_York" });
      const { factors, changes_at } = at(now);
      steps.push([now, factors[3].score]);
      if (changes_at) expect(at(new Date(Date.parse(changes_at) - 1).toISOString())).toEqual(at(now));
      now = changes_at;
    }
    expect(steps).toEqual([
      ["2030-03-01T09:00:00.000Z", 4],
      ["2030-03-05T05:00:00.000Z", 7.5],
      ["2030-03-11T04:00:00.000Z", 8.8],
      ["2030-03-12T04:00:00.000Z", 9.6],
      ["2030-03-13T04:00:00.000Z", 9.6],
      ["2030-03-19T04:00:00.000Z", 4],
    ]);
  });

  test("at an exact time falls on its day in the team's zone", () => {
    const due = "2030-03-04T20:00:00.000Z";
    expect(rank({ due }).reasons).toEqual(["due today"]);
    expect(rank({ due }, { zone: "Asia/Kolkata" }).reasons).toEqual(["due tomorrow"]);
  });
});

describe("adjustments", () => {
  const share = (title, urgency) => rank({ title, urgency }).score / rank({ urgency }).score;

  test.each([
    ["Invoices", 0.55],
    ["Look into this", 0.55],
    ["Send the weekly status report", 0.72],
  ])("%j keeps %d of its score, unless it is critical", (title, kept) => {
    expect(share(title, "high")).toBeCloseTo(kept);
    expect(share(title, "critical")).toBe(1);
  });

  test.each(["更新发票模板", "The weekly report job crashes"])("%j is neither vague nor routine", (title) => {
    expect(share(title, "high")).toBe(1);
  });

  test("saying that it blocks others adds 2, up to 10, while a link alone adds only the factor", () => {
    const text = "This is blocking the release.";
    expect(rank({ blocks: [7] }).reasons).toEqual(["blocks MU-7"]);
    expect(rank({ text }).reasons).toEqual(["blocks other work (+2)"]);
    expect(rank({ text }).score).toBeCloseTo(rank({ blocks: [7] }).score + 2);
    expect(rank({ text: `${text} The site is down.`, urgency: "critical", due: "2030-03-04" }).score).toBe(10);
  });
});

test("a team's weights are shares of their sum, and a factor without weight is no reason", () => {
  const { factors, reasons } = rank({ due: "2030-03-04" }, { weights: { severity: 1, deadline: 0 } });
  expect(factors[0].weight).toBeCloseTo(1 / 1.64);
  expect(reasons).not.toContain("due today");
});

const manual = readFileSync(new URL("../../../../docs/rank.md", import.meta.url), "utf8").split("\n");

test.each(factors)("the manual has the weight and the scores of $name", ({ name, weight, levels, otherwise }) => {
  const row = manual.find((line) => line.startsWith(`| \`${name}\` | ${weight} |`));
  const scores = [...levels, otherwise].map(({ score }) => score).filter((score) => typeof score === "number");
  expect(row.match(/\d+(?:\.\d+)?/g).map(Number)).toEqual(expect.arrayContaining(scores));
});

test("members with more than three urgent tasks are named, the worst first", () => {
  const loads = Object.entries({ ana: 3, bo: 4, cy: 6 }).map(([name, urgent]) => ({ name, urgent }));
  expect(warnOfOverload(loads)).toEqual([
    "cy has 6 high or critical tasks open.",
    "bo has 4 high or critical tasks open.",
  ]);
});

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
