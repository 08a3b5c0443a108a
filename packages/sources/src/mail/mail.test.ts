import { expect, test } from "vitest";
import { limits } from "../limits.ts";
import { readFile } from "../read.fixture.ts";
import { newText } from "./new-text.ts";

const mail = (body: string, headers = "") =>
  `From: Mina <mina@example.com>\nTo: ravi@example.com\nSubject: Report\nMessage-ID: <2@example.com>\n${headers}\n${body}\n`;
const first = async (content: string | Uint8Array) => (await readFile(content)).signals[0];

test.each([
  ["Yes\n\nOn Mon, 4 Jan 2027 at 10:00, Ravi <\nravi@example.com> wrote:\n\n> Ready?", "Yes"],
  ["Am 04.01.2027 um 10:00 schrieb Ravi:\n> Ready?\n\nYes\n\n> And you?\nToo", "Yes\n\nToo"],
  ["Yes\n\n________\nFrom: Ravi\nSent: Monday\nTo: Mina\n\nPlease send it", "Yes"],
  ["Yes\n\nOn 4 Jan 2027, 10:00, Ravi wrote:\nPlease send it", "Yes"],
  ["Yes\n-- \nMina\nPlease consider the environment", "Yes"],
  ["Yes\n\nBest regards,\nMina Roy\nHead of Support\n\nSent from my iPhone", "Yes"],
  ["Hi\nThanks!\nCould you also send the logs?", "Hi\nThanks!\nCould you also send the logs?"],
  ["Hi\n\nThanks!\n\nProd is down again.", "Hi\n\nThanks!\n\nProd is down again."],
  ["Hi\nThanks!\nProd down", "Hi\nThanks!\nProd down"],
  ["Yes\n--\nMina Roy", "Yes"],
  ["The customer wrote:\nIt crashes", "The customer wrote:\nIt crashes"],
  ["Log:\n--\nError 5\nPlease look", "Log:\n--\nError 5\nPlease look"],
])("the new text of %j is %j", (body, text) => {
  expect(newText(body, "Re: Report")).toBe(text);
});

test("what was forwarded stays readable", () => {
  const forwarded = "From: Ravi\nSent: Monday\nTo: Mina\n\nCheckout is down";
  expect(newText(`See below\n\n${forwarded}`, "FW: Help")).toBe(`See below\n\n${forwarded}`);
  expect(newText("Begin forwarded message:\n\n> Checkout is down", "Help")).toContain("\nCheckout is down");
});

test("a mail is private, and in the thread of its first reference", async () => {
  expect(
    await first(mail("Yes", "References: <0@example.com> <1@example.com>\nDate: Mon, 4 Jan 2027 10:00:00 +0100\n")),
  ).toMatchObject({
    id: "2@example.com",
    thread: "0@example.com",
    author: "mina@example.com",
    to: ["ravi@example.com"],
    at: "2027-01-04T09:00:00.000Z",
    private: true,
  });
});

test("HTML in another charset becomes text without its quote", async () => {
  const html = mail(
    "<style>p{}</style><p>Caf\xE9?</p><blockquote>Old</blockquote>",
    "Content-Type: text/html; charset=iso-8859-1\n",
  );
  expect((await first(Buffer.from(html, "latin1")))?.body).toBe("Café?");
});

test.each([
  ["Auto-Submitted: auto-replied\n", true],
  ["Auto-Submitted: no\n", undefined],
  ["List-Unsubscribe: <https://example.com>\n", true],
  ["List-Unsubscribe: <https://example.com>\nPrecedence: bulk\nList-Post: <mailto:dev@example.com>\n", undefined],
])("mail with %j has automated %s", async (headers, automated) => {
  expect((await first(mail("Hi", headers)))?.automated).toBe(automated);
});

test("an invitation adds its event, and a damaged one costs only the event", async () => {
  const invite = (start: string) =>
    mail(
      `BEGIN:VCALENDAR\nMETHOD:CANCEL\nBEGIN:VEVENT\nUID:u\nDTSTART:${start}\nEND:VEVENT\nEND:VCALENDAR`,
      "Content-Type: text/calendar\n",
    );
  expect((await readFile(invite("20270104T090000Z"))).signals).toMatchObject([
    { kind: "email" },
    { id: "u", state: "dismissed", personal: true },
  ]);
  const damaged = await readFile(invite("never"));
  expect([damaged.signals.length, damaged.warnings.length]).toEqual([1, 1]);
});

test("an mbox is cut between mails only, and an undated mail takes its delivery's time", async () => {
  const body = "From here on, at 10:00\nit works.\n>From now on too.";
  const mails = Array.from(
    { length: 300 },
    (_, n) => `From x Mon Jan  4 09:00:00 2021\n${mail(body).replace("<2@", `<${n}@`)}`,
  );
  const { signals, parts } = await readFile(mails.join("\n"));
  expect(parts.map(({ records }) => records)).toEqual([250, 50]);
  expect(signals.at(-1)).toMatchObject({
    id: "299@example.com",
    body: body.replace(">", ""),
    at: "2021-01-04T09:00:00.000Z",
  });
});

test("Apple Mail's own file is read without the settings at its end", async () => {
  const message = mail("Yes");
  expect(await first(`${message.length}   \n${message}<?xml version="1.0"?>`)).toEqual(await first(message));
});

test("HTML past the limit of tags is left unread, with a warning", async () => {
  const { signals, warnings } = await readFile(
    mail(`Early${"<br>".repeat(limits.htmlTags + 1)}Late`, "Content-Type: text/html\n"),
  );
  expect([signals[0]?.body, warnings.length]).toEqual(["Early", 1]);
});

const ASK = "Could you send the contract?";

test.each([
  ["draft.eml", `To: legal@example.com\nSubject: Contract\n\n${ASK}\n`],
  ["draft", `X-Unsent: 1\nSubject: Contract\n\n${ASK}\n`],
  ["draft.eml", `Subject: Contract\n\n${ASK}\n`],
  ["draft.txt", `To: Legal\nSubject: Contract\n\n${ASK}\n`],
  [
    "outlook.txt",
    `From:\tLee, Dana\r\nSent:\tMonday, January 4, 2027 9:00 AM\r\nTo:\tMina\r\nSubject:\tContract\r\n\r\n${ASK}`,
  ],
  ["german.txt", `Von: Dana Lee\nGesendet: 4.1.2027 09:00\nAn: Mina\nBetreff: Contract\n\n${ASK}`],
  [
    "thunderbird.txt",
    `Subject:\nContract\nFrom:\nDana <dana@example.com>\nDate:\n4 Jan 2027 9:00\nTo:\nmina@example.com\n\n${ASK}`,
  ],
  ["pasted.md", `**From:** Dana\n\n**To:** Mina\n\n**Subject:** Contract\n\n${ASK}`],
])("a draft, or a mail that was saved as text, is private mail: %s", async (name, text) => {
  expect((await readFile(text, name)).signals).toMatchObject([
    { kind: "email", private: true, title: "Contract", body: ASK },
  ]);
});

test("a printed mail is private, whatever stands above its headers", async () => {
  const printed = `Mina Shah\n________\nFrom: Dana Lee [mailto:dana@example.com]\nSent: 4 January 2027 09:00\nTo: Mina\n\n${ASK}`;
  expect((await readFile(printed)).signals).toMatchObject([
    { private: true, author: "dana@example.com", at: "2027-01-04T08:00:00.000Z" },
  ]);
});

test.each([
  "Date: 2027-01-04\nSubject: Planning\n\nMina to book the room.",
  "From: Berlin\nTo: Paris\n\nMina to book the train.",
])("notes with labelled lines stay notes: %j", async (text) =>
  expect((await readFile(text, "notes.md")).signals).toMatchObject([{ source: "notes" }]),
);
