import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { issue, startMuster } from "./support/muster.ts";
import { cli, scratchFolder } from "./support/processes.ts";

test("a broken record is reported with file, line and cause, and the good ones go through", async () => {
  const muster = await startMuster();
  const file = join(scratchFolder(), "day.jsonl");
  const lines = [
    JSON.stringify(issue(1)),
    '{"source": "tracker", "id":',
    JSON.stringify(issue(2, { at: "soon" })),
    JSON.stringify(issue(3)),
  ];
  writeFileSync(file, lines.join("\n"));

  const { code, stdout } = await cli(["run", file], muster.env);
  expect(code).toBe(1);
  expect(stdout).toMatch(/day\.jsonl:2: .*JSON/);
  expect(stdout).toMatch(/day\.jsonl:3: .*soon/);
  expect(await muster.tasks()).toHaveLength(2);
  expect((await muster.api("reject_list", {})).items.map(({ raw }) => raw.trim()).sort()).toEqual(
    [lines[1], lines[2]].sort(),
  );
});

test("a signal that the store fails on is set aside alone, and goes through when replayed", async () => {
  const muster = await startMuster();
  const { sql: pool } = muster;
  await pool`alter table signals add constraint bad_signal check (source_id <> 'SHOP-2')`;
  await pool`alter table tasks add constraint bad_task check (title not like '%number 4%')`;
  const run = await muster.run([1, 2, 3, 4, 5].map((id) => issue(id)));
  expect(run.counts).toMatchObject({ created: 3, rejected: 2 });

  await pool`alter table signals drop constraint bad_signal`;
  await pool`alter table tasks drop constraint bad_task`;
  for (const { id } of run.rejects) await muster.api("reject_replay", { id });
  await muster.settled();
  expect(await muster.tasks()).toHaveLength(5);
  expect((await muster.api("reject_list", {})).items).toEqual([]);
});

test("NUL, half an emoji and a 5 MB log are ordinary text", async () => {
  const muster = await startMuster();
  const log = "2027-01-04 ERROR pool exhausted at Worker.run(Worker.java:12)\n".repeat(80_000);
  const run = await muster.run([
    issue(1, { title: "Nul \0 and half \ud83d" }),
    issue(2, { body: log }),
    issue(3, { title: `a${"🎉".repeat(300)}` }),
  ]);
  expect(run.counts).toMatchObject({ created: 3, rejected: 0 });
  expect((await muster.api("task_show", { id: "MU-2" })).description.trim()).toBe(log.trim());
  expect(
    (await muster.api("task_capture", { text: "Nul \0 and half \ud83d", severity: 3, client_key: "\0" })).task_id,
  ).toBe("MU-4");
});

test("a caller cannot pass a file off as a signal that Muster wrote", async () => {
  const muster = await startMuster();
  const content = btoa(JSON.stringify({ ...issue(1), kind: "no such kind", capture: { key: "theirs" } }));
  const { id } = await muster.api("run_start", {
    files: [{ name: "x", content, records: 1, hints: { own_signal: "" } }],
  });
  expect((await muster.api("run_show", { id, wait: 60 })).counts).toMatchObject({ created: 0, rejected: 1 });
});

test("terminal escapes in a title stay text", async () => {
  const muster = await startMuster();
  await muster.run([issue(1, { title: "Clear \x1b[2J the \u009b2J screen", body: "\x1b]0;title\x07" })]);
  for (const args of [["list"], ["show", "MU-1"], ["plan"]]) {
    const { stdout } = await cli(args, muster.env);
    expect(stdout).toContain("Clear");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  }
});

test("the CLI exits with 2 for wrong usage and 1 for a failure, and prints one JSON value if asked", async () => {
  const { env } = await startMuster({ worker: false });
  const [usage, missing] = await Promise.all([cli(["show", "--json"], env), cli(["show", "MU-9", "--json"], env)]);
  expect([usage.code, usage.json().error.code]).toEqual([2, "invalid"]);
  expect([missing.code, missing.json().error.message]).toEqual([1, "There is no task MU-9."]);
});
