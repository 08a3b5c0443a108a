import { describe, expect, test } from "vitest";
import { workIn } from "./extract.fixture.ts";

const meeting = (...lines) => ({ kind: "meeting", title: "Weekly", body: lines.join("\n") });

describe("notes", () => {
  test.each([
    "- [ ] @ravi: rotate the staging keys (due 2027-01-08)",
    "* Ravi to rotate the staging keys by Friday",
    "1. **Ravi**: Rotate the staging keys by Friday",
    "- Rotate the staging keys by Jan 8 (Ravi)",
    "- Rotate the staging keys (owner: ravi), due Friday",
    "- Ravi\n  - Rotate the staging keys by Friday\n    - use the new vault",
    "| Task | Owner | Due |\n|---|---|---|\n| Rotate the staging keys | Ravi | Friday |",
  ])("the action item %j is read", (item) => {
    expect(workIn(meeting("## Action items", item, "## Decisions", "- Ship the beta"))).toMatchObject([
      {
        title: "Rotate the staging keys",
        assignee: expect.stringMatching(/^ravi$/i),
        due: "2027-01-08",
        confidence: 0.92,
        starts_in: "todo",
      },
    ]);
  });

  test("a ticked item is done, and keeps its slot when lines are added above it", () => {
    const [before] = workIn(meeting("- [ ] Send the invite to legal"));
    const [, after] = workIn(meeting("- [ ] Book the venue", "- [x] Send the invite to legal"));
    expect(after).toMatchObject({ slot: before.slot, state: "done" });
  });

  test("a point of the agenda or an empty slot opens no list of actions", () => {
    expect(
      workIn(
        meeting("* Next steps for the beta", "  * Lots of feedback came in", "Action item:", "* The pricing page"),
      ),
    ).toEqual([]);
  });

  test("an action on 'the issue' names the point that it stands under", () => {
    expect(workIn(meeting("* Licence change", "  * Action: close issue"))).toMatchObject([
      { title: "Close issue: Licence change" },
    ]);
  });

  test("in running text, only someone who was there is a clear owner", () => {
    expect(
      workIn(meeting("Present: Mina", "", "Mina will update the price list.", "Stripe will send the invoice.")),
    ).toMatchObject([{ assignee: "Mina", starts_in: "todo" }, { starts_in: "triage" }]);
  });

  test("work that is told of and then listed is found once", () => {
    const notes = meeting(
      "Mina will review the billing schema change.",
      "## Next steps",
      "- Review the billing schema (Mina)",
    );
    expect(workIn(notes)).toHaveLength(1);
  });
});

describe("transcripts", () => {
  const request = ["Mina Park: Ravi, can you fix the, um, payment test by Friday?", "Ravi Rao: Sure, I'll do that."];
  const talk = Array.from(
    { length: 150 },
    (_, turn) => `${turn % 2 ? "Jo" : "Mina Park"}: The graph looked flat there.`,
  );

  test("a stand-up yields its requests, commitments and faults, and not its small talk", () => {
    const standUp = meeting(
      "Mina Park: Morning. Can you hear me?",
      "Ravi Rao: Let me share my screen. Today I'll write the orders migration.",
      ...request,
      "Jo: The search is returning 500s.",
      "Mina Park: Could you update the runbook?",
      "Jo: Yep. I'll see you tomorrow.",
    );
    expect(workIn(standUp)).toMatchObject([
      { title: "Write the orders migration", assignee: "Ravi Rao", due: "2027-01-05", starts_in: "todo" },
      { assignee: "Ravi Rao", due: "2027-01-08", starts_in: "todo" },
      { role: "report", title: "The search is returning 500s" },
      { title: "Update the runbook", assignee: "Jo", starts_in: "triage" },
    ]);
  });

  test("a plain request is found early in a long meeting", () => {
    expect(workIn(meeting(...request, ...talk))).toMatchObject([{ assignee: "Ravi Rao", due: "2027-01-08" }]);
  });

  test("the model hears work that is handed out at the end of a long meeting", () => {
    const handOut = "Mina Park: And for the next meeting you two are going to work on the design together.";
    expect(workIn(meeting(...talk, handOut))).toMatchObject([
      { quote: expect.stringContaining("you two"), starts_in: "triage" },
    ]);
  });
});

test.each(["Ahmed", "Jared", "Xiaoming", "Kimberly"])(
  "%s owns an action item, though the name ends as a verb or adverb might",
  (name) => {
    const body = `## Action items\n- ${name} to rotate the staging keys\n- Decided to renew the domain`;
    expect(workIn({ kind: "meeting", body }).map(({ assignee }) => assignee)).toEqual([name, undefined]);
  },
);
