import { expect, test } from "vitest";
import { readFile } from "../read.fixture.ts";

const clean = 'Title,Owner,Due date,Priority\n"Renew, then test",mina,2027-01-25,High\nOrder lunch,,2027-02-01,\n';

test.each([
  "\uFEFFTasks for January;;;\r\n\r\nTITLE; owner ;DUE_DATE;priority\r\nRenew, then test;mina;25.01.2027;high\r\n;;;\r\nOrder lunch;-;01.02.2027;\r\n",
  "Title\tOwner\tDue date\tPriority\nRenew, then test\tmina\t25/01/2027\tP1\nOrder lunch\t\t01/02/2027",
  'Priority,Task,Assigned to,Deadline\r"1 - High","Renew, then test",mina,46412\r,Order lunch,,"Feb 1, 2027"',
  "\tTitle\tOwner\tDue date\tPriority\n\tRenew, then test\tmina\t1/25/27\tHigh\n\tOrder lunch\t\t2/1/27\nTotal\t2",
])("%j gives the clean file's signals", async (text) => {
  const { signals, rejects } = await readFile(text);
  expect(rejects).toEqual([]);
  expect(signals).toEqual((await readFile(clean)).signals);
  expect(signals).toHaveLength(2);
});

test("a bad row fails alone, on its true line", async () => {
  const { signals, rejects } = await readFile(
    'Title,Due\n"Two\nlines",\nA,01/02/2027\n"Open,\nB,,extra\n"Fine",next sprint',
  );
  expect(signals).toMatchObject([{ title: "Two lines" }, { title: "Fine", body: "Due: next sprint" }]);
  expect(rejects.map(({ line, cause }) => `${line} ${cause}`).join()).toMatch(
    /^4 .*month first.*,5 A quote.*,6 The row has 3/,
  );
});

test("rows that are alike stay apart across parts, and keep their ids when their status changes", async () => {
  const table = (status: string) => `Title,Status\n${`Weekly report,${status}\n`.repeat(600)}`;
  const ids = async (status: string) => (await readFile(table(status))).signals.map(({ id }) => id);
  expect(new Set(await ids("Open")).size).toBe(600);
  expect(await ids("Done")).toEqual(await ids("Open"));
});

test("a row's number counts only within its file", async () => {
  expect((await readFile("ID,Title,Depends on\n2,Ship,1", "dir/plan.csv")).signals).toMatchObject([
    { id: "plan.csv#2", blocked_by: ["plan.csv#1"] },
  ]);
});

test("Jira's export gives repeated columns, blockers and comments", async () => {
  const header = "Summary,Issue key,Issue id,Status,Labels,Labels,Inward issue link (Blocks),Original Estimate,Comment";
  const { signals } = await readFile(
    `${header}\nRefunds,SHOP-4,10,Dev In Progress,a,b,SHOP-1,3600,04/Jan/27 9:00 AM;ravi;Seen; twice`,
  );
  expect(signals).toMatchObject([
    {
      source: "jira",
      keys: ["SHOP-4"],
      state: "in_progress",
      labels: ["a", "b"],
      blocked_by: ["SHOP-1"],
      estimate_minutes: 60,
    },
    { thread: "SHOP-4", author: "ravi", body: "Seen; twice" },
  ]);
});

test("Linear's export closes an issue by its dates, whatever the status is called", async () => {
  const header = "ID,Team,Title,Status,Estimate,Priority,Creator,Completed,Canceled";
  const { signals } = await readFile(
    `${header}\nENG-1,Web,A,Live,3,Urgent,mina,Mon Jan 04 2027 10:00:00 GMT+0000 (GMT),\nENG-2,Web,B,Nope,,No priority,mina,,2027-01-04T10:00:00Z`,
  );
  expect(signals).toMatchObject([{ source: "linear", state: "done", urgency: "critical" }, { state: "dismissed" }]);
});

test("a table of something else says what it lacks", async () => {
  expect((await readFile("Description,Type,Amount\nRent,Debit,900\nPay,Credit,2000")).rejects[0]?.cause).toContain(
    "no column of tasks",
  );
});

test("an estimate may be typed in full-width digits", async () => {
  const { signals } = await readFile("Title,Estimate hours\nRenew the lease,１．５\n");
  expect(signals).toMatchObject([{ estimate_minutes: 90 }]);
});

test("a row of Jira's with a security level is private", async () => {
  const { signals } = await readFile("Summary,Issue key,Security Level\nOpen door,SHOP-1,Staff\nTypo,SHOP-2,\n");
  expect(signals.map((signal) => signal.private)).toEqual([true, undefined]);
});
