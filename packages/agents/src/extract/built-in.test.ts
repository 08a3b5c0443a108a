// The only cases here are those that any training of the judge must get right.
import { builtInJudge as judge } from "@muster/judge/built-in";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";

const titled = (pattern) => ({ title: expect.stringMatching(pattern) });

test("a plain request has its owner and its deadline", async () => {
  const body = "@mina could you renew the wildcard certificate by Friday?";
  expect(await workIn({ body }, { judge })).toMatchObject([
    { ...titled(/renew.*certificate/i), assignee: "mina", due: "2027-01-08" },
  ]);
});

test("a plain outage is critical", async () => {
  const body = "Production is down, none of our customers can log in right now";
  expect(await workIn({ body }, { judge })).toMatchObject([{ ...titled(/down|log in/i), urgency: "critical" }]);
});

test("small talk holds no work", async () => {
  const thread = [
    { body: "Good morning! How was your weekend?" },
    { body: "Lovely, we went to the lake", author: "jo" },
  ];
  expect(await workIn(thread, { judge })).toEqual([]);
});

test("news of another company's outage is none of ours", async () => {
  const body = "Just read in the news that Netflix is down worldwide. Glad I don't work there";
  expect(await workIn({ body }, { judge })).toEqual([]);
});

test("a post-mortem's follow-ups are work, and its timeline is not", async () => {
  const body = [
    "# Post-mortem: the booking outage of 12 December",
    "## Timeline",
    "- 08:14 The booking API went down for all customers",
    "- 08:31 Noor restarted the connection pool",
    "- 08:40 Service was restored",
    "## Follow-ups",
    "- Noor to add an alert on pool saturation",
    "- Ravi to document the failover steps",
  ].join("\n");
  expect(await workIn({ kind: "meeting", title: "Post-mortem", body }, { judge })).toMatchObject([
    { ...titled(/alert/i), assignee: "Noor", urgency: expect.not.stringMatching("critical") },
    { ...titled(/failover/i), assignee: "Ravi", urgency: expect.not.stringMatching("critical") },
  ]);
});

test("a request that is answered with done is no open work", async () => {
  const request = { body: "@jo can you restart the staging worker?" };
  expect(await workIn(request, { judge })).toHaveLength(1);
  const found = await workIn([request, { body: "Done, I restarted it.", author: "jo" }], { judge });
  expect(found.filter(({ settles }) => !settles)).toEqual([]);
});

test.each([
  ["at the end", 600],
  ["in the middle", 300],
])("a request %s of a very long mail is found", async (_, place) => {
  const lines = Array.from({ length: 600 }, (_, week) => `Attendance in week ${week} was about the same as before.`);
  const body = lines.toSpliced(place, 0, "Could you please send me the signed lease by Friday?").join("\n\n");
  const mail = { kind: "email", title: "Attendance figures", body, to: ["ravi@example.com"] };
  expect(await workIn(mail, { judge })).toMatchObject([titled(/signed lease/i)]);
});

test("one problem in two wordings scores above an unrelated one", async () => {
  const known = ["Order new chairs for the meeting room", "Password reset emails are not being delivered"];
  const text = "Users say they never get the mail to reset their password";
  const [[best, next]] = await judge.match([{ text, among: [0, 1] }], known);
  expect(best.index).toBe(1);
  expect(best.probability).toBeGreaterThan(next?.probability ?? 0);
});

const PIECES =
  "@jo|Ravi|can you|please|I'll|fix|send|it|the export|is down|by Friday|by 31/31|at 25:61|within 999 weeks|by the 0th|by 0000-00-00|😀|请|\n|\n- [ ]|\nAction:|\nJo:|\n>|```|.|,|?|(|P0";
const prose = fc
  .array(fc.constantFrom(...PIECES.split("|")), { maxLength: 60, size: "max" })
  .map((pieces) => pieces.join(" "));
const kind = fc.constantFrom("issue", "alert", "email", "message", "meeting", "note");

test("any text gets an answer, with distinct slots, short titles and quotes that are word for word", async () => {
  const holds = fc.asyncProperty(kind, fc.oneof(fc.constant(""), prose), prose, async (kind, title, body) => {
    fc.pre(/\w/.test(title + body));
    const findings = await findingsOf({ kind, title, body }, { judge });
    expect(findings.length).toBeGreaterThan(0);
    expect(new Set(findings.map(({ slot }) => slot)).size).toBe(findings.length);
    for (const finding of findings) {
      expect(finding.title.length).toBeLessThanOrEqual(200);
      expect(`${finding.title} ${finding.quote} ${finding.context}`.isWellFormed()).toBe(true);
      expect(`${title}\n${body}`).toContain(finding.quote);
    }
  });
  await fc.assert(holds, { seed: 7, numRuns: 300 });
});
