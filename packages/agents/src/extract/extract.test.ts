import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOf } from "./extract.fixture.ts";

const PIECES =
  "@jo|Ravi|can you|please|I'll|fix|send|it|the export|is down|by Friday|by 31/31|at 25:61|within 999 weeks|by the 0th|by 0000-00-00|😀|请|\n|\n- [ ]|\nAction:|\nJo:|\n>|```|.|,|?|(|P0";
const prose = fc
  .array(fc.constantFrom(...PIECES.split("|")), { maxLength: 60, size: "max" })
  .map((pieces) => pieces.join(" "));
const kind = fc.constantFrom("issue", "alert", "email", "message", "meeting", "note");

test("any text gets an answer, with distinct slots, short titles and quotes that are word for word", async () => {
  const holds = fc.property(kind, fc.oneof(fc.constant(""), prose), prose, (kind, title, body) => {
    fc.pre(/\w/.test(title + body));
    const findings = findingsOf({ kind, title, body });
    expect(findings.length).toBeGreaterThan(0);
    expect(new Set(findings.map(({ slot }) => slot)).size).toBe(findings.length);
    for (const finding of findings) {
      expect(finding.title.length).toBeLessThanOrEqual(200);
      expect(`${finding.title} ${finding.quote} ${finding.context}`.isWellFormed()).toBe(true);
      expect(`${title}\n${body}`).toContain(finding.quote);
    }
  });
  await fc.assert(holds, { seed: 7, numRuns: 1000 });
});

test("a request is found below a pasted log of megabytes", () => {
  const body = `${"INFO worker picked a job\n".repeat(100_000)}@jo can you archive the old logs?`;
  expect(findingsOf({ body })).toMatchObject([{ title: "Archive the old logs" }]);
});

test("an old request is kept while its deadline is still ahead, unless the line was drawn by hand", () => {
  const asked = (by: string) => ({ body: `@jo can you rotate the keys by ${by}?`, at: "2026-12-01T00:00:00.000Z" });
  expect(findingsOf(asked("February 15"))[0].dropped).toBeUndefined();
  expect(findingsOf(asked("December 15"))).toMatchObject([{ too_old: true }]);
  expect(findingsOf(asked("February 15"), { since: "2027-01-01T00:00:00.000Z" })).toMatchObject([{ too_old: true }]);
});

test.each([
  [["[ ] Pay rent", "[ ] Call Bob", "[ ] TBD"]],
  [["[x] Rotate the keys", "[ ] Rotate the keys", "[ ] Rotate the keys"]],
  [["[ ] Send the report by January 8", "[ ] Send the report by January 29", "[ ] Send the report"]],
])("of the action items %j, only one that says nothing new is dropped", (items) => {
  const findings = findingsOf({ kind: "meeting", body: items.map((item) => `- ${item}`).join("\n") });
  expect(findings.filter(({ dropped }) => !dropped)).toEqual(findings.slice(0, 2));
  expect(new Set(findings.map(({ slot }) => slot)).size).toBe(findings.length);
});

test("an action item that has a namesake keeps its slot when it is ticked and lines are added above it", () => {
  const lastOf = (...items: string[]) =>
    findingsOf({ kind: "meeting", body: items.map((item) => `- ${item}`).join("\n") }).at(-1);
  const { slot } = lastOf("[x] Rotate the keys", "[ ] Rotate the keys");
  const ticked = lastOf("[ ] Order more paper", "[x] Rotate the keys", "[x] Rotate the keys");
  expect([ticked.slot, ticked.state, ticked.dropped]).toEqual([slot, "done", undefined]);
});
