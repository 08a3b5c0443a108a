import { describe, expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";

describe("requests", () => {
  test("a request has its work as title, its owner, its deadline and its quote", () => {
    const quote = "@mina could you look into the slow export on staging by Friday?";
    expect(findingsOf({ body: `${quote} It keeps timing out` })).toMatchObject([
      {
        title: "Look into the slow export on staging",
        assignee: "mina",
        due: "2027-01-08",
        type: "bug",
        confidence: 0.77,
        starts_in: "todo",
        quote,
      },
    ]);
  });

  test.each([
    ["I'll write the post-mortem", "Write the post-mortem", "dana"],
    ["Ravi, would you mind updating the changelog?", "Update the changelog", "Ravi"],
    ["ravi can you merge the cart branch", "Merge the cart branch", "ravi"],
    ["Can you review the schema change when you get a chance @jo", "Review the schema change", "jo"],
    ["@jo pls bump the node version, it's blocking the release", "Bump the node version", "jo"],
    ["@jo rebase your branch on main", "Rebase your branch on main", "jo"],
    ["@jo can you dockerize the billing worker?", "Dockerize the billing worker", "jo"],
    ["@jo we need access to the cluster", "Provide access to the cluster", "jo"],
    ["Thanks @jo. Can someone rotate the staging keys?", "Rotate the staging keys", undefined],
    ["The TLS certificate needs to be renewed", "Renew the TLS certificate", undefined],
    ["The new logo came in, @jo mind taking a look?", "Take a look: The new logo came in", "jo"],
    ["请修复登录页面", "修复登录页面", undefined],
  ])("%j asks to %j", (body, title, assignee) => {
    expect(workIn({ body })).toMatchObject([{ title, assignee, starts_in: assignee ? "todo" : "triage" }]);
  });

  test("two people asked in one sentence get a task each", () => {
    expect(workIn({ body: "@jo can you fix the header and @sam can you update the docs by Friday" })).toMatchObject([
      { title: "Fix the header", assignee: "jo", due: undefined },
      { title: "Update the docs", assignee: "sam", due: "2027-01-08" },
    ]);
  });

  test("what only spells a request out is no second one", () => {
    expect(
      workIn({ body: "@jo can you update the docs? We need to add examples. Document the new flow." }),
    ).toHaveLength(1);
  });

  test("a commitment that hangs on a condition waits in triage", () => {
    expect(workIn({ body: "If it happens again I'll revert the cache change" })).toMatchObject([
      { starts_in: "triage" },
    ]);
  });

  test.each([
    "thanks @ravi, that was quick",
    "I'll be out tomorrow",
    "I'll take the train",
    "can you believe it's January",
    "let me know if you have any questions",
    "please don't merge anything",
    "I don't think we need to upgrade Postgres",
    "Stripe will send the invoice on Monday",
    "@ravi build is green",
    "my wifi is down",
    "tests are no longer failing",
    "we closed all the P0 bugs",
    "> can you rotate the keys?\nnice one",
    "```\n// TODO: remove the old handler\n```",
  ])("%j holds no work", (body) => {
    expect(findingsOf({ body })).toMatchObject([{ role: "remark" }]);
  });
});

describe("faults", () => {
  test("a fault and the request to look into it are one report", () => {
    expect(findingsOf({ body: "Checkout is down, @ravi please investigate" })).toMatchObject([
      {
        role: "report",
        title: "Checkout is down",
        type: "incident",
        urgency: "critical",
        assignee: "ravi",
        starts_in: "todo",
      },
    ]);
  });

  test("a rollback is urgent by itself, unless the asker says otherwise", () => {
    const bodies = ["roll back the 14:02 deploy", "revert the wording", "roll back the demo data, no rush"];
    const found = bodies.flatMap((work) => workIn({ body: `@ravi can you ${work}?` }));
    expect(found).toMatchObject([{ urgency: "high" }, { urgency: "medium" }, { urgency: "low" }]);
  });

  test("a step in an outage does not stand in for the outage", () => {
    expect(workIn({ body: "Checkout is down. @ravi can you roll back the deploy?" })).toMatchObject([
      { role: "report", urgency: "critical" },
      { title: "Roll back the deploy", urgency: "high" },
    ]);
  });

  test("an unrelated request does not swallow a fault", () => {
    const found = workIn({ body: "The nightly backup failed last night. @jo can you book the venue?" });
    expect(found.map(({ role }) => role)).toEqual(["report", "request"]);
  });

  test("a suspected outage waits in triage", () => {
    expect(workIn({ body: "I think prod may be down" })).toMatchObject([{ role: "report", starts_in: "triage" }]);
  });

  test("a second way of asking for the fix is no second task", () => {
    const body = "The export is broken. This needs to be fixed per our contract. @jo can you take a look?";
    expect(workIn({ body })).toMatchObject([{ title: "The export is broken", assignee: "jo" }]);
  });

  test("each fault of a list is reported", () => {
    expect(workIn({ body: "- The export is timing out\n- The avatar upload is broken" })).toHaveLength(2);
  });

  test("a bot's chatter is dropped, but not its alarm", () => {
    expect(findingsOf({ body: "Build 41 failed on main", author: "ci-bot" })).toMatchObject([
      { dropped: expect.stringMatching(/program/) },
    ]);
    expect(workIn({ body: "[FIRING] Checkout is down", automated: true })).toMatchObject([{ urgency: "critical" }]);
  });
});

describe("replies", () => {
  test.each([
    ["Done, thanks!", true],
    ["never mind, found it", true],
    ["it's fixed now", true],
    ["not done yet", undefined],
    ["is this done?", undefined],
    ["well done everyone", undefined],
  ])("%j settles its thread: %s", (body, settles) => {
    expect(findingsOf({ body, thread: "0" }).map((finding) => finding.settles)).toEqual([settles]);
  });

  test("taking up the work of a thread is no new work", () => {
    expect(findingsOf({ body: "I'll take a look", thread: "0" })).toMatchObject([{ role: "remark", assignee: "dana" }]);
  });

  test("a commit that closes something is kept, though a program sent it", () => {
    expect(findingsOf({ body: "Fixes MU-7", closes: ["MU-7"], automated: true }).map(({ dropped }) => dropped)).toEqual(
      [undefined],
    );
  });
});

describe("what is dropped", () => {
  test("a request older than 14 days, unless the line is moved", () => {
    const old = { body: "@jo can you rotate the keys?", at: "2026-12-01T00:00:00.000Z" };
    expect(findingsOf(old)).toMatchObject([{ too_old: true, dropped: expect.any(String) }]);
    expect(findingsOf(old, { since: "2026-11-01T00:00:00.000Z" })[0].dropped).toBeUndefined();
  });

  test.each([
    ["Could you take a look?", /filler/],
    ["@jo please fix CI", /10 characters/],
    ["@jo please rotate the keys. @jo please rotate the keys.", /repeats/],
  ])("%j, with the reason", (body, reason) => {
    expect(findingsOf({ body }).at(-1).dropped).toMatch(reason);
  });
});
