import { tiers } from "@muster/schema";
import { describe, expect, it } from "vitest";
import { scripted } from "../extract/judge.fixture.ts";
import { alert, capture, chat, directory, hour, issue, permutations, TestStore } from "../fuse/fuse.fixture.ts";
import { deriveTask } from "./derive.ts";

const judge = scripted([
  { phrase: "archive the landing pages", evidence: ["Done"], state: "done" },
  { phrase: "archive the landing pages", evidence: ["urgent"], level: "high" },
]);

async function derive(signals, hours = 1, more = {}) {
  const candidates = await new TestStore(judge).candidatesOf(...signals);
  const task = { candidates, overrides: {}, owner: null, blocked: false, held: false, touched_at: null, ...more };
  return deriveTask(task, { now: hour(hours), zone: "UTC", directory });
}

const bug = issue("i", "Totals ignore coupons", { urgency: "low", due: "2027-03-09", labels: ["cart"] });
const request = chat("m", "@ravi can you archive the landing pages? This is urgent");

describe("a task of several sources", () => {
  it("has the highest urgency, the earliest deadline and the most telling title, in any order", async () => {
    const signals = [
      bug,
      issue("j", "Please fix this issue", {
        at: hour(-1),
        assignee: "mina@example.com",
        due: "2027-03-09T10:00:00.000Z",
      }),
      alert("a", "RevenueDip", { urgency: "high", labels: ["billing"] }),
    ];
    for (const order of permutations(signals)) {
      expect(await derive(order)).toMatchObject({
        title: bug.title,
        urgency: "high",
        due: "2027-03-09T10:00:00.000Z",
        assignee: "mina",
        labels: ["billing", "cart"],
        opened_at: hour(-1),
      });
    }
  });

  it("keeps a stated low priority against talk that states none", async () => {
    expect((await derive([bug, chat("m", "@ravi can you look into the totals?")])).urgency).toBe("low");
  });

  it("stays open, and says so, until its last item closes", async () => {
    const { status, notice } = await derive([bug, alert("a", "RevenueDip", { state: "done" })]);
    expect([status, notice]).toEqual(["todo", "monitor a is closed, but tracker i is still open."]);
  });

  it("is done with its item, held or not, once its prerequisites are", async () => {
    const signals = [{ ...bug, state: "done" }, request];
    expect(await derive(signals, 1, { held: true })).toMatchObject({
      status: "done",
      tier: tiers.closed,
      changes_at: null,
    });
    expect(await derive(signals, 1, { blocked: true })).toMatchObject({
      status: "todo",
      notice: expect.stringContaining("prerequisites"),
    });
  });
});

it("what a member set wins, also when that is nothing", async () => {
  const overrides = { title: "Coupons", status: "backlog", due: null, labels: { cart: false, q1: true }, pinned: true };
  expect(await derive([bug], 1, { overrides })).toMatchObject({
    title: "Coupons",
    status: "backlog",
    due: null,
    labels: ["q1"],
    tier: tiers.pinned,
  });
});

describe("as time passes", () => {
  it("a critical report is live for four hours, and a firing alert until it ends", async () => {
    const report = chat("m", "Checkout is down for everyone");
    expect(await derive([report], 1)).toMatchObject({ status: "todo", tier: tiers.live, changes_at: hour(4) });
    expect((await derive([report], 4)).tier).toBe(tiers.critical);
    expect((await derive([alert("a", "Checkout is down", { urgency: "critical" })], 999)).tier).toBe(tiers.live);
  });

  it("a live outage leaves the backlog in which its issue sat", async () => {
    const signals = [{ ...bug, state: "backlog" }, chat("m", "Checkout is down for everyone")];
    expect(await derive(signals)).toMatchObject({ status: "todo", tier: tiers.live });
  });

  it("urgency from words drops one step after three quiet days, and a source's never", async () => {
    expect(await derive([request], 71)).toMatchObject({ urgency: "high", changes_at: hour(72) });
    expect((await derive([request], 200)).urgency).toBe("medium");
    expect((await derive([{ ...bug, urgency: "high" }], 200)).urgency).toBe("high");
  });

  it("a hidden task moves to the backlog 14 days after it was last touched or due", async () => {
    expect((await derive([request], 14 * 24)).status).toBe("backlog");
    expect(await derive([request], 14 * 24, { touched_at: hour(24) })).toMatchObject({
      status: "todo",
      changes_at: hour(15 * 24),
    });
    expect((await derive([{ ...request, due: "2027-03-30" }], 14 * 24)).status).toBe("todo");
  });
});

it("a task is probably done after a later done, until someone asks again or works on it", async () => {
  const done = chat("r", "Done", { thread: "m", at: hour(0.5) });
  expect((await derive([request, done], 1, { touched_at: hour(0.1) })).probably_done).toBe(true);
  expect(
    (await derive([request, done, { ...request, id: "n", body: "Can you archive them again?", at: hour(0.7) }]))
      .probably_done,
  ).toBe(false);
  expect((await derive([request, done], 1, { touched_at: hour(0.7) })).probably_done).toBe(false);
  expect((await derive([bug, done])).probably_done).toBe(false);
});

it("a scout task about an outage is no live incident, unless a member makes it critical", async () => {
  const question = [capture("c", "Find out why checkout is down")];
  expect((await derive(question)).tier).toBe(tiers.live);
  expect(await derive(question, 1, { overrides: { kind: "scout" } })).toMatchObject({
    tier: tiers.normal,
    type: "question",
  });
  expect((await derive(question, 1, { overrides: { kind: "scout", urgency: "critical" } })).tier).toBe(tiers.live);
});
