import { defaultSettings } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { expect, test } from "vitest";
import { triage } from "./triage.ts";

function tasksOfThread(...bodies: string[]) {
  const signals = bodies.map((body, index) => ({
    signal: {
      ...({ source: "chat", kind: "message", state: "open", title: "", thread: "0" } as const),
      id: String(index),
      author: `person${index}`,
      at: `2027-01-05T10:0${index}:00.000Z`,
      body,
    },
  }));
  const options = { now: "2027-01-05T11:00:00.000Z", settings: defaultSettings("UTC"), owner: "dana", mailText };
  return triage({ signals, members: [] }, options).tasks;
}

test("an outage told in a thread about something else is a task of its own", () => {
  expect(tasksOfThread("@jo can you update the onboarding docs", "prod is down!")).toMatchObject([
    { title: "Prod is down", urgency: "critical" },
    { title: "Update the onboarding docs", urgency: "medium" },
  ]);
});

test("one finished step does not mark an outage as probably done", () => {
  expect(tasksOfThread("Checkout is down", "Deployed, watching the graphs")).toMatchObject([
    { probably_done: false, urgency: "critical" },
  ]);
});

test("word that the system is back marks an outage as probably done", () => {
  expect(tasksOfThread("Checkout is down", "Rolled back, we're back up")).toMatchObject([{ probably_done: true }]);
});
