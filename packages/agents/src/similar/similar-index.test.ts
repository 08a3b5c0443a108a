import { range } from "es-toolkit";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SimilarIndex } from "./similar-index.ts";

const task = (id, title, fields) => ({
  id,
  title,
  text: "",
  opened_at: "2030-03-04T08:00:00.000Z",
  owner: null,
  ...fields,
});

function indexOf(...tasks) {
  const index = new SimilarIndex();
  for (const each of tasks) index.set(each);
  return index;
}

const listed = (index, id) => index.similarTo(id).map((other) => other.id);

test("a short message finds the issue that it is about, as a possible duplicate", () => {
  const index = indexOf(
    task(1, "Invoice export times out for large accounts", { text: "With 10,000 rows the CSV never arrives." }),
    task(2, "Redesign the invoice header"),
    task(3, "Rotate the signing keys"),
    task(4, "exporting invoices is timing out"),
  );
  expect(index.similarTo(4)).toMatchObject([
    { id: 1, likely: true, reason: "both mention exporting, timing, out" },
    { id: 2, likely: false, reason: "both mention invoices" },
  ]);
});

test("at most ten tasks are listed, all earlier, and of equals the oldest first", () => {
  const index = indexOf(...range(1, 21).map((id) => task(id, "Search is slow")));
  expect(listed(index, 15)).toEqual(range(1, 11));
  expect(index.similarTo(2)).toMatchObject([{ id: 1, score: 1 }]);
  expect(listed(index, 1)).toEqual([]);
});

test("of two equal matches the one closer in time wins", () => {
  const old = task(1, "Search is slow", { opened_at: "2029-03-04T08:00:00.000Z" });
  expect(listed(indexOf(old, task(2, "Search is slow"), task(3, "Search is slow")), 3)).toEqual([2, 1]);
});

test("titles that each have a word of their own are siblings, and no possible duplicates", () => {
  const index = indexOf(
    task(1, "Remove the old logger from the cart"),
    task(2, "Remove the old logger from the admin"),
  );
  expect(index.similarTo(2)).toMatchObject([{ id: 1, likely: false }]);
  expect(index.similarTo(2)[0].score).toBeGreaterThan(0.5);
});

test("titles that name different hosts are similar, but no possible duplicates", () => {
  const index = indexOf(task(1, "Disk space low on db-1"), task(2, "Disk space low on db-2"));
  expect(index.similarTo(2)).toMatchObject([{ id: 1, likely: false }]);
});

test("a private task is listed only by its owner's, until it is shared", () => {
  const owners = [null, "ana", "bo", "ana", null];
  const index = indexOf(...owners.map((owner, at) => task(at + 1, "Salary review", { owner })));
  expect([3, 4, 5].map((id) => listed(index, id))).toEqual([[1], [1, 2], [1]]);
  index.set(task(3, "Salary review"));
  expect(listed(index, 5)).toEqual([1, 3]);
});

test("a task without words, or an unknown one, is like nothing", () => {
  const index = indexOf(task(1, "???"), task(2, "???"));
  expect([listed(index, 2), listed(index, 3)]).toEqual([[], []]);
});

test("a rare word finds its task behind thousands of look-alikes", () => {
  const crowd = range(2, 6000).map((id) => task(id, "Import fails at night"));
  const index = indexOf(task(1, "Zeppelin import fails"), ...crowd, task(6000, "Import of zeppelin fails"));
  expect(listed(index, 6000)[0]).toBe(1);
});

test("after any edits and deletions it answers as one built afresh", async () => {
  const phrase = fc.subarray(["login", "export", "slow", "crash", "cache", "连接超时"]).map((some) => some.join(" "));
  const step = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.option(fc.tuple(phrase, phrase)));
  await fc.assert(
    fc.property(fc.array(step, { minLength: 10, maxLength: 30 }), (steps) => {
      const edited = new SimilarIndex();
      for (const [id, words] of steps) words ? edited.set(task(id, words[0], { text: words[1] })) : edited.delete(id);
      const last = [...new Map(steps)].sort(([a], [b]) => a - b);
      const fresh = indexOf(...last.flatMap(([id, words]) => (words ? task(id, words[0], { text: words[1] }) : [])));
      for (const id of range(1, 9)) expect(edited.similarTo(id)).toEqual(fresh.similarTo(id));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a task whose id needs more than 24 bits is still found", () => {
  const id = 2 ** 24 + 1;
  const index = indexOf(task(id, "Invoice export times out"), task(id + 1, "Invoice export keeps timing out"));
  expect(listed(index, id + 1)).toEqual([id]);
});
