import { expect, test } from "vitest";
import { findingsOf, workIn } from "./extract.fixture.ts";

const mail = (title, body, fields = {}) => ({ kind: "email", title, body, to: ["ravi@example.com"], ...fields });
const REQUEST = "Could you send me the hosting forecast by Thursday?";

test("a request goes to the sole addressee, and the courtesies around it yield nothing", () => {
  const body = `Hi Ravi,\r\n\r\n${REQUEST}\r\n\r\nIf you have any questions, please call me.\r\n\r\nBest,\r\nDana\r\nPlease review our new terms`;
  expect(workIn(mail("Budget", body))).toMatchObject([
    {
      title: "Send me the hosting forecast",
      assignee: "ravi@example.com",
      due: "2027-01-07",
      confidence: 0.86,
      starts_in: "todo",
    },
  ]);
});

test.each([
  [{ to: ["ravi@example.com", "mina@example.com"] }],
  [{ to: [], cc: ["ravi@example.com"] }],
  [{ to: ["support@example.com"] }],
])("a request sent %j has no owner", (fields) => {
  expect(workIn(mail("Budget", REQUEST, fields))).toMatchObject([{ assignee: undefined, starts_in: "triage" }]);
});

test("each of several addressees gets what is asked of them by name", () => {
  const body = "Mina, can you write the release notes? Ravi, please tag the build. I'll notify the customers.";
  const found = workIn(mail("Release", body, { to: ["mina.park@example.com", "ravi@example.com"] }));
  expect(found.map(({ assignee }) => assignee)).toEqual(["mina.park@example.com", "ravi@example.com", "dana"]);
});

test("a request survives a line wrap and a courtesy in its sentence", () => {
  const body =
    "Please review the draft of the contract that we want to sign with the new\nvendor and call me if you have any questions.";
  const [finding] = workIn(mail("Contract", body));
  expect(finding).toMatchObject({
    title: "Review the draft of the contract that we want to sign with the new vendor",
    quote: body,
  });
});

test("the steps of one job are one task, and a list of jobs is several", () => {
  const list = "\n1. Export the pages\n2. Please import them on the new host\n3. Update the DNS record";
  expect(workIn(mail("Migrate the wiki", `Please do the following:${list}`))).toMatchObject([
    { title: "Migrate the wiki" },
  ]);
  expect(workIn(mail("Handover", "A few things:\n- Renew the lease\n- Book the venue"))).toHaveLength(2);
});

test.each([
  ["Please review the vendor contract", "Review the vendor contract"],
  ["Action required: rotate your API key", "Rotate your API key"],
])("the request in the subject %j is found", (subject, title) => {
  expect(workIn(mail(subject, "Details are on the wiki."))).toMatchObject([{ title }]);
});

test("a request in none of the usual forms waits in triage", () => {
  expect(workIn(mail("Roadmap", "Are you free on Thursday to go over the roadmap?"))).toMatchObject([
    { starts_in: "triage" },
  ]);
});

test.each([
  `Looks great!\n\nOn Mon, Jan 4, 2027 at 9:00 AM Ravi <ravi@example.com> wrote:\n> ${REQUEST}`,
  `Looks great!\n\n-----Original Message-----\nFrom: Ravi\n\n${REQUEST}`,
  `Looks great!\n\nFrom: Ravi\nSent: Monday\n\n${REQUEST}`,
])("quoted history yields nothing: %j", (body) => {
  expect(workIn(mail("Re: Budget", body))).toEqual([]);
});

test("a mail forwarded without comment is read", () => {
  const body = "FYI\n\n---------- Forwarded message ---------\nFrom: Kim\n\nOur users can't log in.";
  expect(workIn(mail("Fwd: Help", body))).toMatchObject([{ role: "report", urgency: "critical" }]);
});

test.each([
  ["Automatic reply: Budget", "Please contact Jo.", /automatic reply/],
  ["This week in ops", "Please register for our webinar!\n\nUnsubscribe | Privacy", /newsletter/],
  ["Re: Budget", `> ${REQUEST}`, /quoted history/],
])("%j is dropped with its reason", (title, body, reason) => {
  expect(findingsOf(mail(title, body))).toMatchObject([{ dropped: expect.stringMatching(reason) }]);
});

test("a journey's ends are no mail headers, so the request below them is found", () => {
  const body = "The trip:\nFrom: Berlin\nTo: Paris\n\nCould you book the train tickets?";
  expect(workIn(mail("Offsite", body))).toMatchObject([{ title: "Book the train tickets" }]);
});

test.each(["WG: Hilfe", "[EXT] FW: Help"])("an outage that is forwarded as %j is read", (subject) => {
  const body = "Von: Kim\nGesendet: Montag\nAn: Ravi\n\nOur production is down.";
  expect(workIn(mail(subject, body))).toMatchObject([{ title: "Our production is down", urgency: "critical" }]);
});

test("a mail that is forwarded as an attachment is read, whatever the subject", () => {
  const body = "---------- Forwarded message ----------\nFrom: kim@example.com\n\nOur production is down.";
  expect(workIn(mail("From Kim", body))).toMatchObject([{ urgency: "critical" }]);
});
