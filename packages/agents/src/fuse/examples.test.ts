import { readdirSync, readFileSync } from "node:fs";
import { readDelivery } from "@muster/connectors";
import { builtInJudge } from "@muster/judge/built-in";
import { defaultSettings } from "@muster/schema";

import { mailText } from "@muster/sources/mail/new-text";

import { expect, it } from "vitest";
import { triage } from "../triage.ts";

const folder = new URL("../../../../examples/", import.meta.url);

it("the example day's outage is one task with five sources, first in the queue and in the plan", async () => {
  const readings = await Promise.all(
    readdirSync(folder).map((name) =>
      readDelivery({ name, bytes: readFileSync(new URL(name, folder)) }, { zone: "UTC" }),
    ),
  );
  const { tasks, plan } = await triage(
    { signals: readings.flatMap(({ signals }) => signals), members: [] },
    { now: "2027-01-04T09:00:00.000Z", mailText, settings: defaultSettings("UTC"), owner: "mina", judge: builtInJudge },
  );
  const kinds = tasks[0].signals.map(({ kind }) => kind).sort();
  expect(kinds).toEqual(["alert", "email", "issue", "meeting", "message", "message"]);
  expect(plan.slots[0].task_id).toBe(tasks[0].id);
  expect(tasks.filter(({ title }) => /^Disk space|invoice 441/.test(title))).toHaveLength(4);
});
