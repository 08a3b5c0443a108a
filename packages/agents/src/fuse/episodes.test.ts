import { describe, expect, it } from "vitest";
import { alert, chat, groupsOf, hour, issue, pull, statusesOf, storeOf } from "./fuse.fixture.ts";

const firing = (from, more = {}) => alert("a", "Disk full on db-1", { created: hour(from), at: hour(from), ...more });
const resolved = (from, until, more = {}) => firing(from, { at: hour(until), state: "done", ...more });
const bug = (hours, state = "open") =>
  issue("BUG-1", "Totals ignore coupons", { created: hour(0), at: hour(hours), state });

describe("an alert", () => {
  it("that fires again within a day reopens its task", async () => {
    expect(await statusesOf(firing(0), resolved(0, 1), firing(24))).toEqual(["todo"]);
  });

  it("that fires again later opens a linked task, which its later versions follow", async () => {
    const store = await storeOf(firing(0), resolved(0, 1), firing(26));
    expect([store.statuses, store.links]).toEqual([["done", "todo"], [{ task: 2, other: 1, kind: "episode" }]]);
    expect((await store.add(resolved(26, 27))).statuses).toEqual(["done", "done"]);
  });

  it("that a person closed stays closed while it repeats, and reopens when it starts anew", async () => {
    const store = (await storeOf(firing(0))).setStatus(1, "done");
    expect((await store.add(firing(0, { at: hour(2) }))).statuses).toEqual(["done"]);
    expect((await store.add(firing(3))).statuses).toEqual(["todo"]);
  });

  it("that a person dismissed gets a new task for a new episode", async () => {
    expect((await (await storeOf(firing(0))).setStatus(1, "dismissed").add(firing(3))).statuses).toEqual([
      "dismissed",
      "todo",
    ]);
  });

  it("of a group reopens the group's task within a day, and no later", async () => {
    const other = (hours) => alert("b", "Disk full on db-2", { group: "disk", at: hour(hours) });
    expect(await statusesOf(resolved(0, 1, { group: "disk" }), other(5))).toEqual(["todo"]);
    expect(await statusesOf(resolved(0, 1, { group: "disk" }), other(50))).toEqual(["done", "todo"]);
  });

  it("makes no work while it is muted, and does afterwards", async () => {
    const store = await storeOf(firing(0), resolved(0, 1));
    store.mutes = [{ key: "a", until: hour(4) }];
    expect([(await store.add(firing(2))).statuses, store.dropped]).toEqual([["done"], ["It is muted."]]);
    store.now = hour(5);
    expect((await store.add(resolved(2, 4), firing(5))).statuses).toEqual(["todo"]);
  });
});

describe("an item", () => {
  it("that is closed on arrival makes a closed task that waits for nothing", async () => {
    const store = await storeOf(issue("BUG-2", "Add a table"), { ...bug(0, "done"), blocked_by: ["BUG-2"] });
    expect([store.statuses, store.links]).toEqual([["todo", "done"], []]);
  });

  it("that closes finishes a task that a member had started, and reopens it however late", async () => {
    const store = (await storeOf(bug(0))).setStatus(1, "in_progress");
    expect((await store.add(bug(1, "done"))).statuses).toEqual(["done"]);
    expect((await store.add(bug(500))).statuses).toEqual(["todo"]);
  });

  it("that is edited after it closed leaves a task open that a person reopened", async () => {
    expect((await (await storeOf(bug(0, "done"))).setStatus(1, "todo").add(bug(2, "done"))).statuses).toEqual(["todo"]);
  });

  it("takes the talk from before it closed, and not a later report", async () => {
    const report = (id, hours) => chat(id, "@ravi can you look into BUG-1?", { at: hour(hours) });
    expect(await groupsOf(bug(2, "done"), report("before", 1), report("after", 3))).toEqual(["BUG-1 before", "after"]);
  });

  it("is not swallowed by a request that a person dismissed", async () => {
    const store = (await storeOf(chat("m", "@ravi can you look into BUG-1?"))).setStatus(1, "dismissed");
    expect((await store.add(bug(0))).statuses).toEqual(["dismissed", "todo"]);
  });

  it("withdraws a review that it no longer asks for", async () => {
    const store = await storeOf(pull("p", "Apply discounts", { reviewers: ["ravi"] }));
    expect((await store.add(pull("p", "Apply discounts", { at: hour(1) }))).statuses).toEqual(["todo", "dismissed"]);
  });
});

describe("a change that fixes a task", () => {
  const change = (hours, state, body = "Fixes MU-1") => pull("p", "Apply discounts", { at: hour(hours), state, body });

  it("closes it when merged, once", async () => {
    const store = await storeOf(bug(0), change(1, "open"));
    expect(store.statuses).toEqual(["todo"]);
    expect((await store.add(change(2, "done"))).statuses).toEqual(["done"]);
    expect((await store.setStatus(1, "todo").add(change(3, "done"))).statuses).toEqual(["todo"]);
  });

  it("leaves it open when abandoned", async () => {
    const store = await storeOf(
      chat("m", "@ravi can you apply the discounts by Friday?"),
      change(1, "open"),
      change(2, "dismissed"),
    );
    expect(store.statuses).toEqual(["todo"]);
  });

  it("closes several without merging them, and only links with Ref", async () => {
    const store = await storeOf(
      bug(0),
      issue("BUG-2", "Logo"),
      issue("BUG-3", "Menu"),
      change(1, "done", "Fixes MU-1, closes MU-2. Ref MU-3"),
    );
    expect(store.statuses).toEqual(["done", "done", "todo", "done"]);
  });
});

describe("a person's dismissal", () => {
  const ask = (id, days, more = {}) =>
    chat(id, "@ravi can you archive the seasonal landing pages?", { at: hour(24 * days), ...more });
  const later = async (days) =>
    Object.assign((await storeOf(ask("a", 0))).setStatus(1, "dismissed"), { now: hour(24 * days) });

  it("stands against a like request for 30 days", async () => {
    expect((await (await later(20)).add(ask("b", 20))).dropped).toEqual(["It is like MU-1, which a person dismissed."]);
    expect((await (await later(31)).add(ask("b", 31))).groups).toEqual(["a", "b"]);
  });

  it("stands against an outage only while that can be the same one", async () => {
    const outage = (id, hours) => chat(id, "Checkout is down for all customers", { at: hour(hours), author: "ravi" });
    const store = (await storeOf(outage("a", 0))).setStatus(1, "dismissed");
    expect((await store.add(outage("b", 2))).groups).toEqual(["a"]);
    store.now = hour(24 * 10);
    expect((await store.add(outage("c", 24 * 10))).groups).toEqual(["a", "c"]);
  });

  it("does not stand against one that has become critical", async () => {
    expect((await (await later(2)).add(ask("b", 2, { urgency: "critical" }))).groups).toEqual(["a", "b"]);
  });
});

describe("an issue under two ids", () => {
  const exported = issue("TES-41", "Totals ignore coupons", { created: hour(0), at: hour(1) });
  const sent = (site, more = {}) =>
    issue(`${site}/TES-41`, "Cart totals are wrong", { keys: ["TES-41"], created: hour(0), at: hour(2), ...more });

  it("is one task, in the newer one's state, whichever came first", async () => {
    const closed = sent("shop", { state: "done" });
    expect([await statusesOf(exported, closed), await statusesOf(closed, exported)]).toEqual([["done"], ["done"]]);
  });

  it("does not join two sites' issues that share a key", async () => {
    expect(await statusesOf(exported, sent("shop"), sent("depot"))).toHaveLength(2);
    expect(await statusesOf(sent("shop"), sent("depot"), exported)).toHaveLength(3);
  });
});
