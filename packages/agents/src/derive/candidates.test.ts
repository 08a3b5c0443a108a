import * as fc from "fast-check";
import { expect, test } from "vitest";
import { areTwins, effectiveCandidates } from "./candidates.ts";

const ISSUE = { role: "item", kind: "issue", owner: null, source: "jira", state: "open", at: "2027-01-04" };

test("an issue is left out exactly if it has a newer twin", async () => {
  const issue = fc.record({
    signal: fc.nat(3),
    source: fc.constantFrom("jira", "linear"),
    state: fc.constantFrom("open", "done"),
    at: fc.constantFrom("2027-01-04", "2027-01-05"),
    marks: fc.record({ names: fc.shuffledSubarray([..."abc"], { minLength: 1 }), namesake: fc.constantFrom(0, 0, 1) }),
  });
  const isNewer = (a, b) => a.at > b.at || (a.at === b.at && a.state === "done" && b.state === "open");
  await fc.assert(
    fc.property(fc.array(issue), (fields) => {
      const candidates = fields.map((own) => ({ ...ISSUE, ...own }));
      const kept = candidates.filter((it) => !candidates.some((other) => areTwins(it, other) && isNewer(other, it)));
      expect(effectiveCandidates({ candidates, owner: null })).toEqual(kept);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("50,000 issues of one task are not compared pair by pair", () => {
  const candidates = Array.from({ length: 50_000 }, (_, signal) => ({ ...ISSUE, signal, marks: { names: ["a"] } }));
  expect(effectiveCandidates({ candidates, owner: null })).toHaveLength(50_000);
});
