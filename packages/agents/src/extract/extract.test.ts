import { describe, expect, test, vi } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";
import { scripted } from "./judge.fixture.ts";

test("a request is found below a pasted log of megabytes", async () => {
  const body = `${"INFO worker picked a job\n".repeat(100_000)}@jo can you archive the old logs?`;
  expect(await findingsOf({ body })).toMatchObject([{ title: "Archive the old logs" }]);
});

describe("old talk", () => {
  const asked = (by) => ({ body: `@jo can you rotate the keys${by}?`, at: "2026-12-01T00:00:00.000Z" });

  test.each([
    ["", undefined, false],
    [" by December 15", undefined, false],
    [" by February 15", undefined, true],
    [" by February 15", "2027-01-01T00:00:00.000Z", false],
    ["", "2026-11-01T00:00:00.000Z", true],
  ])("with the deadline %j, and the line drawn at %s, is judged: %s", async (by, since, isJudged) => {
    const judge = scripted();
    const read = vi.spyOn(judge, "read");
    const [{ role, too_old = false }] = await findingsOf(asked(by), { judge, since });
    expect([read.mock.calls.length, role, too_old]).toEqual(isJudged ? [1, "request", false] : [0, "remark", true]);
  });

  test("that is read beside a new reply makes no task, unless the reply tells of it", async () => {
    const thread = [asked(""), { body: "Any news on this?" }];
    expect(await findingsOf(thread)).toMatchObject([
      { too_old: true, dropped: expect.any(String) },
      { role: "remark" },
      { role: "remark" },
    ]);
    const judge = scripted([{ phrase: "rotate the keys", evidence: ["Any news"] }]);
    expect(await workIn(thread, { judge })).toHaveLength(2);
  });
});

describe("a slot", () => {
  const notes = (...items) => ({ kind: "meeting", body: items.map((item) => `- ${item}`).join("\n") });
  const slotsOf = (findings) => findings.map(({ slot }) => slot);

  test("stays with an item that is ticked, when lines are added above it", async () => {
    const earlier = await findingsOf(notes("[ ] Send the invite to legal"));
    const [, after] = await findingsOf(notes("[ ] Book the venue", "[x] Send the invite to legal"), { earlier });
    expect(after).toMatchObject({ slot: earlier[0].slot, state: "done" });
  });

  test("stays with each of two namesakes", async () => {
    const earlier = await findingsOf(notes("[x] Rotate the keys", "[ ] Rotate the keys"));
    const later = await findingsOf(notes("[ ] Order more paper", "[x] Rotate the keys", "[x] Rotate the keys"), {
      earlier,
    });
    expect(slotsOf(later).slice(1)).toEqual(slotsOf(earlier));
    expect(new Set(slotsOf(later)).size).toBe(3);
  });

  test("stays with a reworded item, and does not pass to another in its place", async () => {
    const earlier = await findingsOf(notes("[ ] Send the signed invite to legal"));
    const reworded = await findingsOf(notes("[ ] Send the signed invite to legal again"), { earlier });
    expect(slotsOf(reworded)).toEqual(slotsOf(earlier));
    expect(slotsOf(await findingsOf(notes("[ ] Book the venue"), { earlier }))).not.toEqual(slotsOf(earlier));
  });

  test("stays with a finding whose title moves to another of its sentences", async () => {
    const body = "The wiki search finds nothing. Someone should rebuild its index.";
    const first = scripted([{ phrase: "wiki search finds nothing", evidence: ["rebuild"] }]);
    const second = scripted([{ phrase: "rebuild its index", evidence: ["wiki search"] }]);
    const earlier = await findingsOf({ kind: "meeting", body }, { judge: first });
    expect(slotsOf(await findingsOf({ kind: "meeting", body }, { judge: second, earlier }))).toEqual(slotsOf(earlier));
  });
});
