import { expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";
import { scripted } from "./judge.fixture.ts";

const mail = (title, body, fields = {}) => ({ kind: "email", title, body, to: ["ravi@example.com"], ...fields });
const REQUEST = "Could you send me the hosting forecast by Thursday?";

test("a request goes to the sole addressee", async () => {
  const body = `Hi Ravi,\r\n\r\n${REQUEST}\r\n\r\nBest,\r\nDana`;
  expect(await workIn(mail("Budget", body))).toMatchObject([
    { title: "Send me the hosting forecast", assignee: "ravi@example.com", due: "2027-01-07" },
  ]);
});

test("a signature is not read", async () => {
  expect(await workIn(mail("Budget", "Looks great!\n\n-- \nDana\nCould you rate our service?"))).toEqual([]);
});

test.each([
  [{ to: ["ravi@example.com", "mina@example.com"] }],
  [{ to: [], cc: ["ravi@example.com"] }],
  [{ to: ["support@example.com"] }],
])("a request sent %j has no owner", async (fields) => {
  expect(await workIn(mail("Budget", REQUEST, fields))).toMatchObject([{ assignee: undefined }]);
});

test("each of several addressees gets what is asked of them by name", async () => {
  const body = "Mina, can you write the release notes? Ravi, please tag the build. I'll notify the customers.";
  const judge = scripted([
    { phrase: "write the release notes", owner: "Mina" },
    { phrase: "tag the build", owner: "Ravi" },
    { phrase: "notify the customers", owner: "I'll", form: "speaker" },
  ]);
  const found = await workIn(mail("Release", body, { to: ["mina.park@example.com", "ravi@example.com"] }), { judge });
  expect(found.map(({ assignee }) => assignee)).toEqual(["mina.park@example.com", "ravi@example.com", "dana"]);
});

test("a request survives a line wrap", async () => {
  const body = "Could you review the draft of the contract that we want to sign with the new\nvendor?";
  expect(await workIn(mail("Contract", body))).toMatchObject([
    { title: "Review the draft of the contract that we want to sign with the new vendor", quote: body },
  ]);
});

test("a reply's request takes its topic from the subject, and the first mail is no part of it", async () => {
  const judge = scripted([{ phrase: "countersign it", topic: "Office lease" }]);
  const thread = [mail("Office lease", "It is attached."), mail("Re: Office lease", "Please countersign it.")];
  expect(await workIn(thread, { judge })).toMatchObject([{ source_id: "1", title: "Countersign it: Office lease" }]);
});

test("with no body, the subject is read", async () => {
  expect(await workIn(mail(REQUEST, ""))).toMatchObject([{ title: "Send me the hosting forecast" }]);
});

test.each([
  `Looks great!\n\nOn Mon, Jan 4, 2027 at 9:00 AM Ravi <ravi@example.com> wrote:\n> ${REQUEST}`,
  `Looks great!\n\n-----Original Message-----\nFrom: Ravi\n\n${REQUEST}`,
  `Looks great!\n\nFrom: Ravi\nSent: Monday\n\n${REQUEST}`,
])("quoted history yields nothing: %j", async (body) => {
  expect(await workIn(mail("Re: Budget", body))).toEqual([]);
});

test("a mail forwarded without comment is read", async () => {
  const body = "FYI\n\n---------- Forwarded message ---------\nFrom: Kim\n\nOur portal is down.";
  expect(await workIn(mail("Fwd: Help", body))).toMatchObject([{ role: "report", urgency: "critical" }]);
});

test.each([
  ["Automatic reply: Budget", "Please contact Jo.", /automatic reply/],
  ["This week in ops", "Please register for our webinar!\n\nUnsubscribe | Privacy", /newsletter/],
  ["Re: Budget", `> ${REQUEST}`, /quoted history/],
])("%j is dropped with its reason", async (title, body, reason) => {
  expect(await findingsOf(mail(title, body))).toMatchObject([{ dropped: expect.stringMatching(reason) }]);
});

test("a journey's ends are no mail headers, so the request below them is found", async () => {
  const body = "The trip:\nFrom: Berlin\nTo: Paris\n\nCould you book the train tickets?";
  expect(await workIn(mail("Offsite", body))).toMatchObject([{ title: "Book the train tickets" }]);
});

test.each(["WG: Hilfe", "[EXT] FW: Help"])("an outage that is forwarded as %j is read", async (subject) => {
  const body = "Von: Kim\nGesendet: Montag\nAn: Ravi\n\nOur production is down.";
  expect(await workIn(mail(subject, body))).toMatchObject([{ title: "Our production is down", urgency: "critical" }]);
});

test("a mail that is forwarded as an attachment is read, whatever the subject", async () => {
  const body = "---------- Forwarded message ----------\nFrom: kim@example.com\n\nOur production is down.";
  expect(await workIn(mail("From Kim", body))).toMatchObject([{ urgency: "critical" }]);
});

test("an outage in a mail that is handed over with a short note is not lost", async () => {
  const body = "Can you handle this?\n\n----- Forwarded message -----\nFrom: a@example.com\n\nOur production is down.";
  expect(await workIn(mail("Fwd: Errors", body))).toContainEqual(
    expect.objectContaining({ title: "Our production is down", urgency: "critical" }),
  );
});

test("a hand-over before a holiday is no automatic reply", async () => {
  const body = "I will be out of the office next week. For anything urgent call Raj. Could you renew the certificate?";
  expect(await workIn(mail("Hand-over", body))).toMatchObject([{ title: "Renew the certificate" }]);
});
