import { expect, test } from "vitest";
import { alert, chat, directory, hour, issue, TestStore } from "./fuse.fixture.ts";
import { vetoOn } from "./review.ts";

async function veto(first, second, fields = {}) {
  const store = new TestStore();
  const [a, b] = [await store.candidatesOf(first), await store.candidatesOf(second)].map((candidates, id) => {
    const untouched = { owner: null, overrides: {}, holder: null, start_at: null, closed_at: null, linked: [] };
    return { id, urgency: candidates[0].urgency, candidates, ...untouched };
  });
  return vetoOn([a, { ...b, ...fields }], directory);
}

const filed = issue("1", "Invoice export shows the wrong currency");
const told = chat("2", "The total in exported invoices is broken");
const outage = alert("3", "Checkout is down", { urgency: "critical" });

test("a model may judge two untouched reports, and lesser talk about an outage", async () => {
  expect(await veto(filed, told)).toBeUndefined();
  expect(await veto(outage, chat("4", "The pay button is broken for me"))).toBeUndefined();
});

test.each([
  ["one tracker", filed, issue("5", "Invoice export has the wrong currency"), {}],
  ["different things", issue("6", "Disk is full on db-1"), chat("7", "Every write is failing on db-2"), {}],
  ["far apart", filed, { ...told, at: hour(24 * 30) }, {}],
  ["same members", filed, told, { owner: "mina" }],
  ["separate work", filed, told, { linked: [0] }],
  ["in hand", filed, told, { overrides: { status: "backlog" } }],
  ["closed", filed, told, { closed_at: hour(0) }],
  ["critical", outage, filed, {}],
  ["critical", outage, chat("8", "Search is down in production"), {}],
])("the veto stands: %s", async (reason, first, second, fields) => {
  expect(await veto(first, second, fields)).toContain(reason);
});
