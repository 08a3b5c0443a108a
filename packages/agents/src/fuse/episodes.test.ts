import { describe, expect, it } from "vitest";
import { alert, chat, hour, issue, pull, TestStore } from "./fuse.fixture.ts";

const firing = (from, more = {}) => alert("a", "Disk full on db-1", { created: hour(from), at: hour(from), ...more });
const resolved = (from, until, more = {}) => firing(from, { at: hour(until), state: "done", ...more });
const bug = (hours, state = "open") =>
  issue("BUG-1", "Totals ignore coupons", { created: hour(0), at: hour(hours), state });

describe("an alert", () => {
  it("that fires again within a day reopens its task", () => {
    expect(new TestStore().add(firing(0), resolved(0, 1), firing(24)).statuses).toEqual(["todo"]);
  });

  it("that fires again later opens a linked task, which its later versions follow", () => {
    const store = new TestStore().add(firing(0), resolved(0, 1), firing(26));
    expect([store.statuses, store.links]).toEqual([["done", "todo"], [{ task: 2, other: 1, kind: "episode" }]]);
    expect(store.add(resolved(26, 27)).statuses).toEqual(["done", "done"]);
  });

  it("that a person closed stays closed while it repeats, and reopens when it starts anew", () => {
    const store = new TestStore().add(firing(0)).setStatus(1, "done");
    expect(store.add(firing(0, { at: hour(2) })).statuses).toEqual(["done"]);
    expect(store.add(firing(3)).statuses).toEqual(["todo"]);
  });

  it("that a person dismissed gets a new task for a new episode", () => {
    expect(new TestStore().add(firing(0)).setStatus(1, "dismissed").add(firing(3)).statuses).toEqual([
      "dismissed",
      "todo",
    ]);
  });

  it("of a group reopens the group's task within a day, and no later", () => {
    const other = (hours) => alert("b", "Disk full on db-2", { group: "disk", at: hour(hours) });
    expect(new TestStore().add(resolved(0, 1, { group: "disk" }), other(5)).statuses).toEqual(["todo"]);
    expect(new TestStore().add(resolved(0, 1, { group: "disk" }), other(50)).statuses).toEqual(["done", "todo"]);
  });

  it("makes no work while it is muted, and does afterwards", () => {
    const store = new TestStore().add(firing(0), resolved(0, 1));
    store.mutes = [{ key: "a", until: hour(4) }];
    expect([store.add(firing(2)).statuses, store.dropped]).toEqual([["done"], ["It is muted."]]);
    store.now = hour(5);
    expect(store.add(resolved(2, 4), firing(5)).statuses).toEqual(["todo"]);
  });
});

describe("an item", () => {
  it("that is closed on arrival makes a closed task that waits for nothing", () => {
    const store = new TestStore().add(issue("BUG-2", "Add a table"), { ...bug(0, "done"), blocked_by: ["BUG-2"] });
    expect([store.statuses, store.links]).toEqual([["todo", "done"], []]);
  });

  it("that closes finishes a task that a member had started, and reopens it however late", () => {
    const store = new TestStore().add(bug(0)).setStatus(1, "in_progress");
    expect(store.add(bug(1, "done")).statuses).toEqual(["done"]);
    expect(store.add(bug(500)).statuses).toEqual(["todo"]);
  });

  it("that is edited after it closed leaves a task open that a person reopened", () => {
    expect(new TestStore().add(bug(0, "done")).setStatus(1, "todo").add(bug(2, "done")).statuses).toEqual(["todo"]);
  });

  it("takes the talk from before it closed, and not a later report", () => {
    const report = (id, hours) => chat(id, "@ravi can you look into BUG-1? It is broken", { at: hour(hours) });
    expect(new TestStore().add(bug(2, "done"), report("before", 1), report("after", 3)).groups).toEqual([
      "BUG-1 before",
      "after",
    ]);
  });

  it("is not swallowed by a request that a person dismissed", () => {
    const store = new TestStore().add(chat("m", "@ravi can you look into BUG-1?")).setStatus(1, "dismissed");
    expect(store.add(bug(0)).statuses).toEqual(["dismissed", "todo"]);
  });

  it("withdraws a review that it no longer asks for", () => {
    const store = new TestStore().add(pull("p", "Apply discounts", { reviewers: ["ravi"] }));
    expect(store.add(pull("p", "Apply discounts", { at: hour(1) })).statuses).toEqual(["todo", "dismissed"]);
  });
});

describe("a change that fixes a task", () => {
  const change = (hours, state, body = "Fixes MU-1") => pull("p", "Apply discounts", { at: hour(hours), state, body });

  it("closes it when merged, once", () => {
    const store = new TestStore().add(bug(0), change(1, "open"));
    expect(store.statuses).toEqual(["todo"]);
    expect(store.add(change(2, "done")).statuses).toEqual(["done"]);
    expect(store.setStatus(1, "todo").add(change(3, "done")).statuses).toEqual(["todo"]);
  });

  it("leaves it open when abandoned", () => {
    const store = new TestStore().add(
      chat("m", "@ravi can you apply the discounts by Friday?"),
      change(1, "open"),
      change(2, "dismissed"),
    );
    expect(store.statuses).toEqual(["todo"]);
  });

  it("closes several without merging them, and only links with Ref", () => {
    const store = new TestStore().add(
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
  const later = (days) =>
    Object.assign(new TestStore().add(ask("a", 0)).setStatus(1, "dismissed"), { now: hour(24 * days) });

  it("stands against a like request for 30 days", () => {
    expect(later(20).add(ask("b", 20)).dropped).toEqual(["It is like MU-1, which a person dismissed."]);
    expect(later(31).add(ask("b", 31)).groups).toEqual(["a", "b"]);
  });

  it("stands against an outage only while that can be the same one", () => {
    const outage = (id, hours) => chat(id, "Checkout is down for all customers", { at: hour(hours), author: "ravi" });
    const store = new TestStore().add(outage("a", 0)).setStatus(1, "dismissed");
    expect(store.add(outage("b", 2)).groups).toEqual(["a"]);
    store.now = hour(24 * 10);
    expect(store.add(outage("c", 24 * 10)).groups).toEqual(["a", "c"]);
  });

  it("does not stand against one that has become critical", () => {
    expect(later(2).add(ask("b", 2, { urgency: "critical" })).groups).toEqual(["a", "b"]);
  });
});

describe("an issue under two ids", () => {
  const exported = issue("TES-41", "Totals ignore coupons", { created: hour(0), at: hour(1) });
  const sent = (site, more = {}) =>
    issue(`${site}/TES-41`, "Cart totals are wrong", { keys: ["TES-41"], created: hour(0), at: hour(2), ...more });

  it("is one task, in the newer one's state, whichever came first", () => {
    const closed = sent("shop", { state: "done" });
    expect([new TestStore().add(exported, closed).statuses, new TestStore().add(closed, exported).statuses]).toEqual([
      ["done"],
      ["done"],
    ]);
  });

  it("does not join two sites' issues that share a key", () => {
    expect(new TestStore().add(exported, sent("shop"), sent("depot")).statuses).toHaveLength(2);
    expect(new TestStore().add(sent("shop"), sent("depot"), exported).statuses).toHaveLength(3);
  });
});
