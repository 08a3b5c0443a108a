import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readFile } from "./read.fixture.ts";

const seeds = [
  '[{"source":"s","id":1,"title":"T","at":"2027-01-04T10:00:00Z"},\n{"number":1,"title":"T","labels":[{"name":"P1"}]}]',
  '{"status":"firing","alerts":[{"labels":{"alertname":"A"},"startsAt":"2027-01-04T10:00:00Z"}]}',
  '{"issues":[{"key":"A-1","fields":{"summary":"T","description":{"content":[{"text":"x"}]}}}]}',
  "From a Mon Jan  4 09:00:00 2027\nFrom: a@example.com\nSubject: =?utf-8?q?T?=\nContent-Type: text/html\n\n<p>Hi</p>\n> old",
  "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;TZID=Asia/Tokyo:20270104T090000\nRRULE:FREQ=DAILY\nEXDATE:20270105\nEND:VEVENT",
  "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Mina>Hello</v>",
  'Title,Due,Labels\n"A, b",25/01/2027,x\nC,,',
];
const damage = fc.oneof(
  fc.constantFrom("", "\0", "\\u0000", "\\ud800", '"', "\n", "{", "]", ",", ":", "null"),
  fc.string({ unit: "binary", maxLength: 4 }),
);
const edit = fc.tuple(fc.nat(), fc.nat(5), damage);

function edited(text: string, edits: [number, number, string][]) {
  return edits.reduce(
    (now, [at, cut, put]) => now.slice(0, at % (now.length + 1)) + put + now.slice((at % (now.length + 1)) + cut),
    text,
  );
}

test("a damaged file of any format never throws, never vanishes, and gives only text that Postgres can store", async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...seeds),
    fc.array(edit, { maxLength: 3 }),
    async (seed, edits) => {
      const { signals, rejects, warnings, parts } = await readFile(edited(seed, edits));
      expect(signals.length + rejects.length + warnings.length).toBeGreaterThan(0);
      JSON.stringify(
        [signals, warnings, rejects.map(({ cause }) => cause), parts.map(({ hints }) => hints)],
        (_, value) => {
          if (typeof value === "string") expect(value.isWellFormed() && !value.includes("\0")).toBe(true);
          return value;
        },
      );
      expect(rejects.map(({ cause }) => cause).join()).not.toMatch(/Cannot read|is not a function|not iterable/);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("whatever happens to one line of JSON Lines, every other line is read", async () => {
  const line = (id: number) =>
    JSON.stringify({ source: "s", id, title: 'A "b" \\', extra: { list: [{}, { a: [1] }] } });
  const property = fc.asyncProperty(
    fc.nat(3),
    fc.array(edit, { maxLength: 3 }),
    fc.nat(100),
    async (victim, edits, length) => {
      const lines = [0, 1, 2, 3].map((id) => (id === victim ? edited(line(id), edits).slice(0, length) : line(id)));
      const ids = (await readFile(lines.join("\n"))).signals.map(({ id }) => id);
      expect(ids).toEqual(expect.arrayContaining(["0", "1", "2", "3"].toSpliced(victim, 1)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
