import { defaultSettings } from "@muster/schema";
import { mailText } from "@muster/sources/mail/new-text";
import { expect, test } from "vitest";
import { type Cue, scripted } from "./extract/judge.fixture.ts";
import { triage } from "./triage.ts";

async function tasksOfThread(cues: Cue[], ...bodies: string[]) {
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
  return (await triage({ signals, members: [] }, { ...options, judge: scripted(cues) })).tasks;
}

const outage = { phrase: "Checkout is down", level: "live" } as const;

test("an outage told in a thread about something else is a task of its own", async () => {
  expect(await tasksOfThread([], "@jo can you update the onboarding docs", "prod is down!")).toMatchObject([
    { title: "Prod is down", urgency: "critical" },
    { title: "Update the onboarding docs", urgency: "medium" },
  ]);
});

test("one finished step does not mark an outage as probably done", async () => {
  expect(
    await tasksOfThread([{ ...outage, evidence: ["Deployed"] }], "Checkout is down", "Deployed, watching the graphs"),
  ).toMatchObject([{ probably_done: false, urgency: "critical" }]);
});

test("an outage that is over by the time it is read makes no task", async () => {
  expect(
    await tasksOfThread(
      [{ ...outage, evidence: ["back up"], state: "done" }],
      "Checkout is down",
      "Rolled back, we're back up",
    ),
  ).toEqual([]);
});
