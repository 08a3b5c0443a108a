import { expect, test } from "vitest";
import { issue, type Muster, startMuster } from "./support/muster.ts";
import { add } from "./support/queue.ts";

const warnings = async ({ api }: Muster) => (await api("warning_list", {})).items.join("\n");
const planned = async ({ api }: Muster) => (await api("plan_show", {})).slots.map(({ title }) => title);

test("a founder whom no source knows is told whose work their plan lacks, until they take a name", async () => {
  const muster = await startMuster();
  await muster.join("ravi");
  await muster.run([issue(1, { assignee: "ravi" })]);
  expect(await warnings(muster)).toBe("");

  await muster.run(["sam", "m-roy", "m-roy"].map((assignee, place) => issue(place + 2, { assignee })));
  expect(await warnings(muster)).toMatch(/assigned to m-roy, sam\. .*muster member add me --alias NAME$/);

  expect(await muster.api("member_add", { name: "me", aliases: ["m-roy"] })).toMatchObject({ name: "mina" });
  expect(await warnings(muster)).toBe("");
  expect(await planned(muster)).toContain(issue(3).title);
});

test("a task that a member assigned to a name goes to whoever is given that alias", async () => {
  const { api } = await startMuster({ worker: false });
  const id = await add(api, "Renew the office lease", { assignee: "ravi@example.com" });
  await api("member_add", { name: "ravi", aliases: ["ravi@example.com"] });
  expect(await api("task_show", { id })).toMatchObject({ assignee: "ravi" });
});

test("a person who is listed twice becomes one member, with the other's tasks, meetings, zone and reports", async () => {
  const muster = await startMuster();
  const { api } = muster;
  await api("member_add", { name: "M. Roy", aliases: ["roy@example.com"], zone: "Europe/Lisbon" });
  await api("member_add", { name: "ravi", manager: "M. Roy" });
  const meeting = { start: "2027-01-04T14:00Z", end: "2027-01-04T15:00Z", attendees: ["roy@example.com"] };
  await muster.run([
    issue(1, { assignee: "roy@example.com" }),
    { source: "calendar", id: "1", kind: "event", title: "Retro", ...meeting },
  ]);

  await api("member_merge", { name: "roy@example.com", into: "me" });
  expect((await api("member_list", {})).items).toMatchObject([
    { name: "mina", aliases: ["M. Roy", "roy@example.com"], zone: "Europe/Lisbon" },
    { name: "ravi", manager: "mina" },
  ]);
  expect(await planned(muster)).toEqual(expect.arrayContaining([issue(1).title, "Retro"]));
});

test("nobody who has had a token is merged away, nor an agent, nor a member into themselves", async () => {
  const muster = await startMuster({ worker: false });
  await muster.join("ravi");
  await muster.api("member_add", { name: "coder", kind: "agent" });
  for (const name of ["ravi", "coder", "mina"]) {
    await expect(muster.api("member_merge", { name, into: "me" })).rejects.toMatchObject({ code: "conflict" });
  }
});
