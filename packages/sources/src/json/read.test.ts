import { readDelivery } from "@muster/connectors";
import { expect, test } from "vitest";
import { limits, signalRecord } from "../index.ts";
import { readFile, signalsOf, ZONE } from "../read.fixture.ts";

const note = (id: number) => ({ source: "desk", id, title: `Note ${id}`, labels: ["a", "b"] });
const three = [1, 2, 3].map(note);
const lines = three.map((record) => JSON.stringify(record));

test.each([
  ["an array", JSON.stringify(three, null, 2)],
  ["JSON Lines with a byte order mark", `\uFEFF${lines.join("\r\n\r\n")}`],
  ["an envelope", JSON.stringify({ version: 1, signals: three, more: { a: [{}] } })],
  ["a wrapper of another name", JSON.stringify({ result: { records: three } })],
  ["arrays end to end", `[${lines[0]}][${lines[1]},${lines[2]},]`],
  ["UTF-16", Buffer.from(`\uFEFF${JSON.stringify(three)}`, "utf16le")],
])("%s gives the same signals", async (_, content) => {
  const { signals, rejects, raws } = await readFile(content);
  expect(rejects).toEqual([]);
  expect(signals).toEqual(await signalsOf(three));
  expect(raws).toEqual([undefined, undefined, undefined]);
});

test("other spellings of keys and words give the very same JSON", async () => {
  const plain = {
    source: "s",
    id: "7",
    kind: "pull_request",
    title: "T",
    at: "2027-01-04T09:00:00Z",
    state: "done",
    urgency: "critical",
  };
  const loose = {
    Priority: "Sev-1",
    Status: "MERGED",
    at: "2027-01-04 10:00",
    Title: " T ",
    kind: "PR",
    due: null,
    labels: [],
    ID: 7,
    source: "s",
  };
  expect(JSON.stringify(await signalsOf(loose))).toBe(JSON.stringify(await signalsOf(plain)));
});

test("every documented field is kept, and a capture cannot be forged", async () => {
  const day = "2027-01-04T09:00:00.000Z";
  const special = {
    kind: "issue",
    state: "blocked",
    urgency: "low",
    type: "bug",
    estimate_minutes: 5,
    recurrence: "FREQ=DAILY",
    timezone: "UTC",
    except: [day],
    also: [day],
  };
  const times = { at: day, created: day, due: day, start: day, end: day };
  const guessed = Object.entries(signalRecord.shape).map(([name, shape]) => [
    name,
    [name, [name], true].find((value) => shape.safeParse(value).success),
  ]);
  const record = { ...Object.fromEntries(guessed), ...special, ...times };
  expect(await signalsOf({ ...record, capture: { key: "k" } })).toEqual([record]);
});

test.each([
  ["a missing brace", '{"source":"desk","id":9,"title":"x"'],
  ["an open string", '{"source":"desk","id":9,"title":"x'],
  ["a missing value", '{"source":"desk","id":'],
  ["an open list", '{"source":"desk","id":9,"labels":["a"'],
  ["plain words", "not a record"],
  ["no id", '{"source":"desk","title":"x"}'],
  ["a bad time", '{"source":"desk","id":9,"title":"x","at":"whenever"}'],
])("a record with %s fails alone, with its line and bytes", async (_, broken) => {
  const { signals, rejects } = await readFile([lines[0], broken, lines[1], lines[2]].join("\n"), "day.jsonl");
  expect(signals.map(({ id }) => id)).toEqual(["1", "2", "3"]);
  expect(rejects).toMatchObject([{ file: "day.jsonl", line: 2, raw: broken }]);
  const inArray = await readFile(`[\n  ${[broken, ...lines].join(",\n  ")}\n]\n`);
  expect([inArray.signals.length, inArray.rejects.map(({ line }) => line)]).toEqual([3, [2]]);
});

test("a broken record in an indented or a one-line array spares its neighbours", async () => {
  for (const indent of [0, 2]) {
    const { signals, rejects } = await readFile(JSON.stringify(three, null, indent).replace('Note 2"', "Note 2"));
    expect([signals.map(({ id }) => id), rejects.length]).toEqual([["1", "3"], 1]);
  }
});

test("records below a comment or in a fence are not taken for notes", async () => {
  const { signals, rejects } = await readFile(`// Exported today\n${JSON.stringify(three, null, 2)}`);
  expect([signals.length, rejects.length]).toEqual([3, 1]);
  expect((await readFile(["```json", JSON.stringify(three), "```"].join("\n"))).signals).toEqual(signals);
});

test("text is made storable, and long ids stay distinct", async () => {
  const long = "x".repeat(5000);
  const [a, b] = await signalsOf(
    [1, 2].map((n) => ({ source: "s", id: long + n, thread: `${long}1`, body: "a\0b\uD800" })),
  );
  expect(a?.body).toBe("ab\uFFFD");
  expect([a?.id.length, a?.id === b?.id, b?.thread]).toEqual([limits.idChars, false, a?.id]);
});

test("a pasted log of 5 MB is kept whole", async () => {
  const body = 'at "x" \\ y\n'.repeat(500_000).trim();
  expect((await signalsOf([{ ...note(1), body }, note(2)]))[0]?.body.length).toBe(body.length);
});

test("a private event keeps only its time and whose it is", async () => {
  const [event] = await signalsOf({
    source: "s",
    id: 1,
    kind: "event",
    title: "Dentist",
    body: "Root canal",
    start: "2027-01-04",
    attendees: ["mina"],
    private: true,
  });
  expect(event).toMatchObject({ title: "Busy", body: "", start: "2027-01-04", attendees: ["mina"] });
});

test("a format hint skips recognition", async () => {
  const bytes = Buffer.from(JSON.stringify({ number: 4, title: "Shaped like an issue" }));
  const { signals, rejects } = await readDelivery({ name: "n", bytes, hints: { format: "muster" } }, { zone: ZONE });
  expect([signals.length, rejects.length]).toEqual([0, 1]);
});
