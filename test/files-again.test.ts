import { HOUR } from "@muster/schema";
import { range } from "es-toolkit";
import { expect, test } from "vitest";
import { startMuster } from "./support/muster.ts";
import { poolOf } from "./support/sql.ts";

async function withFiles() {
  const muster = await startMuster();
  const send = async (files: Record<string, string>, as = muster.api) => {
    muster.advance(HOUR / 60);
    const sent = Object.entries(files).map(([name, text]) => ({ name, content: btoa(text) }));
    const run = await as("run_show", { id: (await as("run_start", { files: sent })).id, wait: 60 });
    expect(run).toMatchObject({ status: "completed", counts: { rejected: 0 } });
  };
  const queue = async () =>
    (await muster.api("task_list", { all: true, limit: 200 })).items
      .map(({ title, status }) => `${title}: ${status}`)
      .sort();
  return { ...muster, send, queue };
}

const notes = (...items: string[]) =>
  `# Standup\n\n## Action items\n${items.map((item) => `- [ ] ${item}\n`).join("")}`;
const [WEB, DATA] = ["Renew the certificate", "Backfill the orders table"];
const titles = (lines: string[]) =>
  lines.filter((line) => !line.endsWith("dismissed")).map((line) => line.split(":")[0]);

test.each([
  ["in one run", [{ "web/2027-01-02.md": notes(WEB), "data/2027-01-02.md": notes(DATA) }]],
  ["one after the other", [{ "web/2027-01-02.md": notes(WEB) }, { "data/2027-01-02.md": notes(DATA) }]],
  ["with no folder", [{ "2027-01-02.md": notes(WEB) }, { "2027-01-02.md": notes(DATA) }]],
])("two teams' notes of one day, name and heading both stand, also when sent again: %s", async (_, runs) => {
  const { send, queue } = await withFiles();
  for (const files of [...runs, ...runs]) await send(files);
  expect(titles(await queue())).toEqual([DATA, WEB]);
  expect(await queue()).toHaveLength(2);
});

test("an edit of notes changes those notes alone, also after they have moved", async () => {
  const { send, queue } = await withFiles();
  await send({ "web/2027-01-02.md": notes(WEB), "data/2027-01-02.md": notes(DATA) });
  await send({ "data/2027-01-02.md": notes("Rotate the signing keys") });
  await send({ "archive/2027-01-02.md": notes(WEB, "Order new laptops") });
  expect(titles(await queue())).toEqual(["Order new laptops", WEB, "Rotate the signing keys"]);
});

const table = (...rows: string[]) =>
  `ID,Title,Status,Blocked by\n${rows.map((row, at) => `${at + 1},${row}\n`).join("")}`;
const MINE = ["Renew the certificate,open", "Switch the domain,open,1", "Order new laptops,open"];
const MY_QUEUE = ["Order new laptops: todo", "Renew the certificate: todo", "Switch the domain: todo"];

test.each(["the same member", "another"])(
  "another table of the same name replaces nothing, when %s sends it",
  async (who) => {
    const { api, send, queue, join, tasks } = await withFiles();
    const as = who === "another" ? await join("ravi") : api;
    const theirs = table(
      "Book the venue,done",
      "Print the badges,open",
      "Order new laptops,done",
      "Hire a band,open,2",
    );
    await send({ "tasks.csv": table(...MINE) });
    for (const _ of range(2)) await send({ "tasks.csv": theirs }, as);
    await send({ "tasks.csv": table(...MINE) });
    const others = ["Book the venue: done", "Hire a band: todo", "Order new laptops: done", "Print the badges: todo"];
    expect(await queue()).toEqual([...MY_QUEUE, ...others].sort());
    const idOf = async (title: string) => (await tasks()).find((task) => task.title === title).id;
    expect(await api("task_show", { id: await idOf("Hire a band") })).toMatchObject({
      blocked_by: [await idOf("Print the badges")],
    });
  },
);

test("a table that is saved again under a like name updates its rows, and a dismissed one stays so", async () => {
  const { api, send, queue, tasks } = await withFiles();
  await send({ "sheet.csv": table(...MINE) });
  await api("task_dismiss", { id: (await tasks()).find(({ title }) => title.includes("laptops")).id });
  const before = await queue();
  await send({ "sheet (1).csv": table(...MINE) });
  await send({ "renamed.csv": table(...MINE) });
  expect(await queue()).toEqual(before);
  await send({
    "Copy of sheet (2).csv": table("Renew the TLS certificate,done", ...MINE.slice(1), "Water the plants,open"),
  });
  expect(await queue()).toEqual([
    "Order new laptops: dismissed",
    "Renew the TLS certificate: done",
    "Switch the domain: todo",
    "Water the plants: todo",
  ]);
});

test("rows keep their tasks when one is removed and the rest are numbered anew", async () => {
  const { send, queue } = await withFiles();
  await send({ "sheet.csv": table("Deploy service A,open", "Deploy service B,open", "Deploy service C,open") });
  await send({ "sheet.csv": table("Deploy service B,done", "Deploy service C,open", "Write the report,open") });
  expect(await queue()).toEqual([
    "Deploy service A: todo",
    "Deploy service B: done",
    "Deploy service C: todo",
    "Write the report: todo",
  ]);
});

test("a member can give a row of their own table a wholly new title", async () => {
  const { send, queue } = await withFiles();
  await send({ "sheet.csv": table(...MINE) });
  await send({ "sheet.csv": table(...MINE.slice(0, 2), "Buy computers,open") });
  expect(await queue()).toEqual(["Buy computers: todo", ...MY_QUEUE.slice(1)]);
});

test("one checklist does not close another that came from the same template", async () => {
  const { send, queue } = await withFiles();
  await send({ "onboarding-mina.csv": table("Create an account,open", "Order a laptop,open") });
  await send({ "onboarding-ravi.csv": table("Create an account,done", "Order a laptop,open") });
  expect(await queue()).toContain("Create an account: todo");
});

test("a table of several parts is recognised under another name", async () => {
  const { send, runtime } = await withFiles();
  const rows = range(600).map((number) => `Check rack ${number % 300},open`);
  await send({ "racks.csv": table(...rows) });
  await send({ "racks (1).csv": table(...rows) });
  expect(await poolOf(runtime)`select count(*)::int, max(revision) from signals`).toEqual([{ count: 600, max: 1 }]);
});

const meeting = (title: string, hour: number, more = "") =>
  `BEGIN:VEVENT\nUID:${title}\nSUMMARY:${title}\nDTSTART:20270105T${hour}0000Z\nDTEND:20270105T${hour}3000Z\nDTSTAMP:STAMPED\n${more}END:VEVENT\n`;
const calendar = (events: string[], { day = "03", head = "X-WR-CALNAME:Work\n" } = {}) =>
  `BEGIN:VCALENDAR\n${head}${events.join("").replaceAll("STAMPED", `202701${day}T080000Z`)}END:VCALENDAR\n`;
const [STANDUP, REVIEW, LUNCH] = [meeting("Standup", 10), meeting("Review", 14), meeting("Lunch", 12)];

async function meetingsOf(as, member = "mina", date = "2027-01-05") {
  const { slots } = await as("plan_show", { date, member });
  return slots.filter(({ type }) => type === "meeting").map(({ title, start }) => `${start.slice(11, 13)} ${title}`);
}

test.each(["X-WR-CALNAME:Work\n", ""])(
  "a meeting that a newer export lacks leaves the plan until one has it again: %j",
  async (head) => {
    const { api, send } = await withFiles();
    const first = calendar([STANDUP, REVIEW], { day: "02", head });
    await send({ "work.ics": first });
    await send({ "work (1).ics": calendar([STANDUP], { head }) });
    expect(await meetingsOf(api)).toEqual(["10 Standup"]);
    await send({ "work.ics": first });
    expect(await meetingsOf(api)).toEqual(["10 Standup"]);
    await send({ "work.ics": calendar([STANDUP, REVIEW], { day: "04", head }) });
    expect(await meetingsOf(api)).toEqual(["10 Standup", "14 Review"]);
  },
);

test.each([
  ["an older export", calendar([STANDUP], { day: "01" })],
  ["another calendar", calendar([STANDUP], { day: "04", head: "X-WR-CALNAME:Team\n" })],
  ["a calendar of the same name with nothing in common", calendar([LUNCH], { day: "04" })],
  ["an invitation", calendar([STANDUP], { day: "04", head: "METHOD:REQUEST\nX-WR-CALNAME:Work\n" })],
  ["a file that is cut short", calendar([STANDUP], { day: "04" }).replace("END:VCALENDAR\n", "")],
  [
    "an export of other hours",
    calendar([STANDUP], { day: "04", head: "X-WR-CALNAME:Work\nX-CLIPEND:20270105T120000Z\n" }),
  ],
])("%s removes no meeting", async (_, other) => {
  const { api, send } = await withFiles();
  await send({ "work.ics": calendar([STANDUP, REVIEW]) });
  await send({ "work.ics": other });
  expect(await meetingsOf(api)).toContain("14 Review");
});

test("others see a calendar's meetings as busy time, and its owner sees their titles, of mailed invitations too", async () => {
  const { api, send, join } = await withFiles();
  const ravi = await join("ravi");
  const invitation = `From: dana@example.com\nSubject: Invitation\nContent-Type: text/calendar\n\n${calendar([LUNCH], { head: "METHOD:REQUEST\n" })}`;
  await send({
    "work.ics": calendar([STANDUP, meeting("Review", 14, "ATTENDEE:mailto:ravi\n")]),
    "lunch.eml": invitation,
  });
  expect(await meetingsOf(api)).toEqual(["10 Standup", "12 Lunch", "14 Review"]);
  expect(await meetingsOf(ravi)).toEqual(["10 Busy", "12 Busy", "14 Busy"]);
  expect(await meetingsOf(ravi, "ravi")).toEqual(["14 Busy"]);
  await send({ "work.ics": calendar([REVIEW.replaceAll("T14", "T15")]) }, ravi);
  expect(await meetingsOf(ravi, "ravi")).toEqual(["15 Review"]);
});

test("a past plan shows others its private meetings as busy time too", async () => {
  const { api, send, join, advance } = await withFiles();
  const ravi = await join("ravi");
  await send({ "work.ics": calendar([STANDUP]) });
  advance(24 * HOUR);
  expect(await meetingsOf(api)).toEqual(["10 Standup"]);
  advance(24 * HOUR);
  expect(await meetingsOf(api)).toEqual(["10 Standup"]);
  expect(await meetingsOf(ravi)).toEqual(["10 Busy"]);
});

test("a change to this and all later occurrences moves or cancels them all", async () => {
  const { api, send } = await withFiles();
  const change = (day: string, hour: number, more = "") =>
    meeting("Standup", hour, `RECURRENCE-ID;RANGE=THISANDFUTURE:202701${day}T100000Z\n${more}`).replaceAll(
      "20270105",
      `202701${day}`,
    );
  await send({
    "work.ics": calendar([
      meeting("Standup", 10, "RRULE:FREQ=DAILY\n"),
      change("06", 11),
      change("12", 10, "STATUS:CANCELLED\n"),
    ]),
  });
  const days = await Promise.all(
    ["05", "06", "11", "12", "13"].map((day) => meetingsOf(api, "mina", `2027-01-${day}`)),
  );
  expect(days).toEqual([["10 Standup"], ["11 Standup"], ["11 Standup"], [], []]);
});
