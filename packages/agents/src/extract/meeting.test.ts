import { describe, expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";
import { scripted } from "./judge.fixture.ts";

const meeting = (...lines) => ({ kind: "meeting", title: "Weekly", body: lines.join("\n") });

describe("notes", () => {
  const doubting = {
    judge: scripted([
      { phrase: /rotate the staging keys/i, owner: /@?ravi/i, deadline: /Friday|Jan 8|2027-01-08/, probability: 0.1 },
    ]),
  };

  test.each([
    "- [ ] @ravi: rotate the staging keys (due 2027-01-08)",
    "* Ravi to rotate the staging keys by Friday",
    "1. **Ravi**: Rotate the staging keys by Friday",
    "- Rotate the staging keys by Jan 8 (Ravi)",
    "- Ravi\n  - Ravi to rotate the staging keys by Friday\n    - use the new vault",
    "| Task | Owner | Due |\n|---|---|---|\n| Rotate the staging keys | Ravi | Friday |",
  ])("the action item %j is kept, though the judge doubts it", async (item) => {
    expect(await workIn(meeting("## Action items", item, "## Decisions", "- Ship the beta"), doubting)).toMatchObject([
      { title: "Rotate the staging keys", assignee: expect.stringMatching(/^ravi$/i), due: "2027-01-08" },
    ]);
  });

  test("a likely item skips the inbox if it has an owner", async () => {
    const judge = scripted([{ phrase: /(?:book|order) .+/i, owner: /Mina/, probability: 0.65 }]);
    const notes = meeting("## Next steps", "- Mina to book the venue", "- Order more paper");
    expect(await workIn(notes, { judge })).toMatchObject([{ starts_in: "todo" }, { starts_in: "triage" }]);
  });

  test("a point of the agenda or an empty slot opens no list of actions", async () => {
    const notes = meeting(
      "* Next steps for the beta",
      "  * Lots of feedback came in",
      "Action item:",
      "* The pricing page",
    );
    expect(await workIn(notes)).toEqual([]);
  });

  test.each([
    "[x] Bo to write the proposal",
    "~~Bo to write the proposal~~",
    "Bo to write the proposal (done)",
    "DONE: Bo to write the proposal",
    "Bo to write the proposal ✅",
    "Bo to write the proposal - cancelled",
  ])("the action item %j is finished", async (item) => {
    expect(await findingsOf(meeting("Action items", `- ${item}`))).toMatchObject([{ state: "done" }]);
  });

  test("an action item that only ends in the word done is open", async () => {
    expect(await findingsOf(meeting("Action items", "- Bo to get the proposal done"))).toMatchObject([
      { state: "open" },
    ]);
  });

  test("an unticked item stays open, though the judge thinks it done", async () => {
    const judge = scripted([{ phrase: "Book the venue", state: "done" }]);
    const [{ state, settles }] = await workIn(meeting("- [ ] Book the venue"), { judge });
    expect([state, settles]).toEqual(["open", undefined]);
  });

  test("'I' in the minutes is not whoever wrote them", async () => {
    const judge = scripted([{ phrase: "update the price list", owner: "I", form: "speaker" }]);
    expect(await workIn(meeting("I will update the price list."), { judge })).toMatchObject([{ assignee: undefined }]);
  });
});

test("in a transcript, work goes to whoever speaks, is named or answers", async () => {
  const judge = scripted([
    { phrase: "write the orders migration", owner: "I'll", form: "speaker", deadline: "Today" },
    { phrase: "fix the payment test", owner: /Ravi/, deadline: "by Friday" },
    { phrase: "update the runbook", owner: "you", form: "addressee" },
  ]);
  const standUp = meeting(
    "Ravi Rao: Today I'll write the orders migration.",
    "Mina Park: Ravi, can you fix the payment test by Friday?",
    "Ravi Rao: Sure.",
    "Mina Park: Could you update the runbook?",
    "Jo: Yep.",
  );
  expect(await workIn(standUp, { judge })).toMatchObject([
    { assignee: "Ravi Rao", due: "2027-01-05" },
    { assignee: "Ravi Rao", due: "2027-01-08" },
    { assignee: "Jo" },
  ]);
});
