import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { cli } from "./support/processes.ts";
import { ask } from "./support/research.ts";

/** It is Monday, 4 January 2027, at 22:00 in Auckland. */
async function start() {
  const muster = await startMuster({ env: { MUSTER_TZ: "Pacific/Auckland" } });
  await muster.join("ravi");
  await muster.run([
    issue(1, { title: "Export loses rows", type: "bug", assignee: "mina", labels: ["CI failed"], due: "2027-01-03" }),
    issue(2, { title: "Review the parser", type: "review", assignee: "ravi", due: "2027-01-04", urgency: "high" }),
    issue(3, {
      title: "Renew the domain",
      type: "chore",
      author: "Lena Ek",
      due: "2027-01-04T12:00:00Z",
      source: "jira",
    }),
    issue(4, {
      title: "Export the old logs",
      state: "done",
      at: "2026-12-30T08:00:00Z",
      created_at: "2026-11-02T08:00:00Z",
    }),
  ]);
  await muster.settled();
  const titles = async (where: string) =>
    (await muster.api("task_list", { where })).items
      .map(({ title }) => title.split(" ").at(-1))
      .sort()
      .join(" ");
  return { muster, titles };
}

test("each term of a filter finds its tasks, by the team's calendar", async () => {
  const { muster, titles } = await start();
  const expected = {
    "": "domain parser rows",
    "assignee:me": "rows",
    "ASSIGNEE:Ravi": "parser",
    "assignee:none": "domain",
    "-assignee:ravi": "domain rows",
    'label:"ci failed"': "rows",
    "author:lena": "domain",
    "source:jira": "domain",
    "urgency>=high": "parser",
    "is:overdue": "rows",
    'due<"end of tomorrow"': "domain parser rows",
    "due:today": "parser",
    "due:tomorrow": "domain",
    "due<=friday -type:review": "domain rows",
    "(urgency:high OR is:overdue) export": "rows",
    "export status:any": "logs rows",
    'closed:"last week"': "logs",
    "closed:today": "",
    '"\'; drop table tasks; --"': "",
  };
  for (const [where, found] of Object.entries(expected)) expect(await titles(where), where).toBe(found);
  expect((await cli(["list", "--where", "-is:overdue type:chore"], muster.env)).stdout).toContain("Renew the domain");
});

test("a mistake is refused with its place", async () => {
  const { titles } = await start();
  const refusals = {
    "type:bug colour:red": /character 10.*no field "colour"/,
    "status:finished": /character 1.*It takes triage/,
    "a (b OR c": /character 3.*never closed/,
    'label:"open': /character 7.*never closed/,
    "due<=someday": /no time/,
    "a OR": /term is missing/,
    [`${"(".repeat(50)}a`]: /nested more than 20/,
  };
  for (const [where, cause] of Object.entries(refusals)) await expect(titles(where), where).rejects.toThrow(cause);
});

test("a question becomes a filter, which its answer shows and which gives the same tasks", async () => {
  const { muster, titles } = await start();
  const expected = {
    "What is overdue?": "rows",
    "What is due today?": "parser",
    "what's due tomorrow": "domain",
    "What did we close last week?": "logs",
    "Which of ravi's tasks are high priority?": "parser",
    "which high priority tasks are not in progress?": "parser",
    "anything nobody has picked up yet?": "domain",
  };
  for (const [question, found] of Object.entries(expected)) {
    const { text, filter, tasks } = await muster.api("chat", { text: question });
    expect([await titles(filter ?? ""), tasks.length], question).toEqual([found, 1]);
    expect(text).toContain(`\`${filter}\``);
  }
  expect((await muster.api("chat", { text: "What is due tomorrow?" })).text).toContain("due 2027-01-05 01:00");
  const { answer } = await ask(muster.api, "Summarize our open tasks that are due this week");
  expect(answer).toMatch(/Review the parser.*Renew the domain/s);
  expect((await ask(muster.api, "Did we lose any data while recovering?")).answer).not.toContain("Renew the domain");
});
