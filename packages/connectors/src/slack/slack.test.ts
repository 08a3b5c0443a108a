import { readFile, signalsOf } from "@muster/sources/read.fixture";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";

const question = {
  type: "message",
  user: "U001",
  ts: "1800000000.000100",
  text: "<@U002> is 1 &lt; 2? See <https://example.com|this> <!here>",
};
const answer = { type: "message", user: "U002", ts: "1800000060.000200", thread_ts: question.ts, text: "Yes" };
const event = (fields: object) => ({ type: "event_callback", event: { type: "message", channel: "C001", ...fields } });
const files = {
  "users.json": [
    { id: "U001", name: "mina" },
    { id: "U002", name: "ravi" },
  ],
  "channels.json": [{ id: "C001", name: "ops" }],
  "groups.json": [{ id: "C002", name: "leads" }],
  "dms.json": [{ id: "D001" }],
  "integration_logs.json": [{ user_id: "U001" }],
  "ops/2027-01-15.json": [question, answer],
  "leads/2027-01-15.json": [answer],
  "D001/2027-01-15.json": [answer],
};
const zipOf = (changes = {}) =>
  zipSync({
    ...Object.fromEntries(
      Object.entries(files).map(([name, value]) => [`team/${name}`, strToU8(JSON.stringify(value))]),
    ),
    ...changes,
  });

test("an export has names resolved and threads kept, and only its open channels are shared", async () => {
  const { signals, rejects } = await readFile(zipOf());
  expect(rejects).toEqual([]);
  expect(signals.map((signal) => signal.private)).toEqual([true, true, undefined, undefined]);
  expect(signals.slice(2)).toMatchObject([
    {
      id: `C001/${question.ts}`,
      author: "mina",
      body: "@ravi is 1 < 2? See this (https://example.com) @here",
      labels: ["#ops"],
    },
    { author: "ravi", thread: `C001/${question.ts}` },
  ]);
});

test("an export whose list of private channels is damaged shares nothing", async () => {
  const { signals, rejects } = await readFile(zipOf({ "team/groups.json": strToU8("[{") }));
  expect(signals).toEqual([]);
  expect(rejects.map(({ cause }) => cause).join()).toContain("It needs file/team/groups.json");
});

test("a message is shared only where something says that its channel is public", async () => {
  const privacyOf = async (value: unknown) => (await signalsOf(value)).map((signal) => signal.private);
  expect(await privacyOf([event({ ...answer, type: "app_mention" }), answer])).toEqual([true, true]);
  expect(await privacyOf(event({ ...answer, channel_type: "channel" }))).toEqual([undefined]);
  const file = (value: unknown) => strToU8(JSON.stringify(value));
  const { signals, warnings } = await readFile(
    zipOf({
      "team/channels.json": file([{ id: "C001", name: "ops", is_private: true }]),
      "team/groups.json": file([]),
    }),
  );
  expect(signals.map((signal) => signal.private)).toEqual(Array(4).fill(true));
  expect(warnings).toEqual([expect.stringMatching(/leads.*--shared/)]);
});

test("a message that is passed on, and the replies that slackdump nests, are read", async () => {
  const attachments = [{ is_share: true, text: "The invoice is wrong" }];
  const signals = await signalsOf({ ...question, text: "Yours?", attachments, slackdump_thread_replies: [answer] });
  expect(signals.map(({ body }) => body)).toEqual(["Yours?\n\nThe invoice is wrong", "Yes"]);
});

test("an edit and a deletion are later versions of their message", async () => {
  const [first, edited, deleted] = await signalsOf([
    event(answer),
    event({
      subtype: "message_changed",
      ts: "1800000100.1",
      message: { ...answer, text: "No", edited: { ts: "1800000100.0" } },
    }),
    event({ subtype: "message_deleted", ts: "1800000200.0", deleted_ts: answer.ts, previous_message: answer }),
  ]);
  expect(edited).toMatchObject({ id: first?.id, body: "No", at: "2027-01-15T08:01:40.000Z" });
  expect(deleted).toMatchObject({ id: first?.id, body: "(deleted)", state: "dismissed" });
});

test("a link preview changes nothing, and a direct message is private", async () => {
  const preview = event({
    subtype: "message_changed",
    ts: "1800000100.1",
    message: { ...question, attachments: [{ text: "Outage!" }] },
  });
  expect(await signalsOf(preview)).toEqual(await signalsOf(event(question)));
  expect(await signalsOf(event({ ...answer, channel_type: "mpim" }))).toMatchObject([{ private: true }]);
});
