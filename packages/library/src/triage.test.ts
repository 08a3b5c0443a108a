import { shipped } from "@muster/schema/shipped";
import { expect, test } from "vitest";
import { triage } from "./triage.ts";

const now = "2027-01-04T09:00";

test("files and signals are triaged together, and a bad signal is set aside alone", async () => {
  const signals = [
    { source: "crm", id: 1 },
    { source: "crm", id: 2, title: "Renew the office lease" },
  ];
  const files = await triage({ paths: [shipped.examples] }, { now });
  const both = await triage({ paths: [shipped.examples], signals }, { now });
  expect(both.tasks).toHaveLength(files.tasks.length + 1);
  expect(both.rejects).toMatchObject([{ file: "signals", cause: expect.stringContaining("title") }]);
});

test("an unknown zone or time is refused by name", async () => {
  await expect(triage({}, { zone: "Mars/Olympus" })).rejects.toThrow('zone: "Mars/Olympus"');
  await expect(triage({}, { now: "soon" })).rejects.toThrow('now: "soon"');
});

test("the work under each of the owner's aliases is in their plan", async () => {
  const signals = [
    { source: "github", id: 1, title: "Renew the office lease", assignee: "m-roy" },
    { source: "crm", id: 2, title: "Send the quote to the printers", assignee: "roy@example.com" },
    { source: "crm", id: 3, title: "Order chairs for the new floor", assignee: "ravi" },
  ];
  const { plan } = await triage({ signals }, { now, aliases: ["m-roy", "roy@example.com"] });
  expect(plan.slots.flatMap(({ task_id }) => task_id ?? [])).toHaveLength(2);
});
