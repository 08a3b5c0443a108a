import { expect, test } from "vitest";
import { readFile } from "../read.fixture.ts";

const first = async (text: string, name?: string) => (await readFile(text, name)).signals[0];
const TIMES = "00:00:01.000 --> 00:00:02.000";

test.each([
  `WEBVTT\n\nNOTE made up\n\na/1\n${TIMES}\n<v Mina Roy>I'll send\nthe</v>\n\n${TIMES}\n<v Mina Roy>Q&amp;A.</v>\n\n${TIMES}\n<v Ravi>Good.</v>`,
  `1\r\n${TIMES}\r\nMina Roy: I'll send the Q&A.\r\n\r\n2\r\n${TIMES}\r\nRavi: <i>Good.</i>\r\n`,
])("captions become a line for each turn", async (text) => {
  expect(await first(text, "GMT20270104-090000_Recording.vtt")).toMatchObject({
    kind: "meeting",
    body: "Mina Roy: I'll send the Q&A.\nRavi: Good.",
    attendees: ["Mina Roy", "Ravi"],
    at: "2027-01-04T09:00:00.000Z",
  });
});

test("dated notes stay one signal when edited or moved, and undated ones never overwrite each other", async () => {
  const notes = "# Sync\nDate: 4 January 2027\n\n- [ ] Book the room";
  expect((await first(notes, "a/sync.md"))?.id).toBe((await first(notes.replace("[ ]", "[x]"), "b/sync.md"))?.id);
  expect((await first("# Sync\nBook the room", "sync.md"))?.id).not.toBe(
    (await first("# Sync\nOrder lunch", "sync.md"))?.id,
  );
});

test("a deadline is not taken for the notes' date", async () => {
  expect((await first("Send the report by 2020-01-04\nand book the room"))?.at).toBeUndefined();
});

test.each([
  "Subject: Weekly sync\nDate: Monday\n\nWe agreed to ship.",
  "Summary\n\nAction, as agreed, falls to Mina.\nOwner, notes and dates follow.",
  "# Plan\n\n| Task | Owner |\n|---|---|\n| Ship | Mina |",
  "From the stand-up\nMina: will ship today",
  "[Draft] 会议记录\n\n请在周五之前提交报告。",
  "[10:02] Mina: please send the report\n[10:03] Ravi: will do",
  "Attendees:\n  Mina: host\n  Ravi: notes\nTODO: book the room",
])("%j is notes", async (text) => {
  expect(await first(text)).toMatchObject({ source: "notes", body: text });
});

test.each([
  "<!DOCTYPE html><title>Sign in</title>",
  "%PDF-1.7 stream",
  'import x from "y";\nconst a = 1;\n',
  "\x89PNG\0\0\0\0\0\x01\x02",
])("%j is refused by name", async (text) => {
  expect((await readFile(text, "odd")).rejects).toMatchObject([
    { file: "odd", cause: expect.stringContaining("no format") },
  ]);
});
