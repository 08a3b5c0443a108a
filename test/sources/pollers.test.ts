import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { eventually, issue, NOW, startMuster } from "../support/muster.ts";
import { cli, scratchFolder } from "../support/processes.ts";
import { type SlackMessage, startLinear, startSlack } from "../support/services.ts";
import { addPoller, pollAfter, SECRET, sourceOf, startService, statuses } from "../support/sources.ts";

test("Slack channels are read with their names, and with late replies to old threads", async () => {
  const ts = (minutes: number) => `${Date.parse(NOW) / 1000 + minutes * 60}.000100`;
  const messages: SlackMessage[] = [
    { ts: ts(-90), user: "U02", text: "<@U01> could you renew the wildcard certificate by Friday?" },
    ...[-80, -70].map((minutes) => ({ ts: ts(minutes), user: "U02", text: "Good morning" })),
  ];
  const [muster, slack] = await Promise.all([startMuster(), startSlack(messages, { U01: "mina", U02: "ravi" })]);
  slack.interrupt(/cursor=2/, { status: 429, headers: { "retry-after": "1" } });
  await addPoller(muster, "slack-poll", { url: slack.url, channels: "#ops" });
  expect(await muster.tasks()).toMatchObject([{ title: "Renew the wildcard certificate", assignee: "mina" }]);

  const replies = ["On it", "Thanks", "Done"];
  messages.push(...replies.map((text, index) => ({ ts: ts(index + 1), thread_ts: ts(-90), user: "U01", text })));
  await pollAfter(muster);
  expect((await muster.tasks()).map(({ status, probably_done }) => probably_done || status === "done")).toEqual([true]);
  expect(slack.requests.filter(({ url }) => url.pathname === "/users.info")).toHaveLength(2);

  await addPoller(muster, "slack-poll", { url: slack.url, channels: "ops, sales" }, { replace: true });
  expect(await sourceOf(muster, "slack-poll")).toMatchObject({ last_error: "Invite the app to #sales." });
});

test("a calendar's events are moved, removed and brought back, and a broken answer removes none", async () => {
  let hours: Record<string, number> = { Review: 14, Retro: 15 };
  const event = ([name, hour]: [string, number]) =>
    `BEGIN:VEVENT\nUID:${name}\nSUMMARY:${name}\nDTSTAMP:20270104T09000${Date.now() % 10}Z\n` +
    `LAST-MODIFIED:20270101T000000Z\nDTSTART:20270104T${hour}0000Z\nDURATION:PT30M\nEND:VEVENT\n`;
  const calendar = () => ({ body: `BEGIN:VCALENDAR\n${Object.entries(hours).map(event).join("")}END:VCALENDAR\n` });
  const [muster, server] = await Promise.all([startMuster(), startService(calendar)]);
  const meetings = async () => {
    await pollAfter(muster);
    const { slots } = await muster.api("plan_show", { date: "2027-01-04" });
    return slots.filter(({ type }) => type === "meeting").map(({ title, start }) => `${title} ${start.slice(11, 13)}`);
  };
  server.interrupt(/private/, { status: 302, headers: { location: "/moved.ics" } });
  await addPoller(muster, "ics", {}, { secret: `${server.url}/private-abc/basic.ics` });
  expect(await meetings()).toEqual(["Review 14", "Retro 15"]);
  expect(await muster.sql`select from signals where revision > 1`).toHaveLength(0);

  server.interrupt(/private/, { body: "BEGIN:VCALENDAR\nBEGIN:VEV" });
  expect(await meetings()).toEqual(["Review 14", "Retro 15"]);
  expect(await sourceOf(muster, "ics")).toMatchObject({ status: "failing" });
  hours = { Review: 16 };
  expect(await meetings()).toEqual(["Review 16"]);
  hours = { Retro: 15 };
  expect(await meetings()).toEqual(["Retro 15"]);
  expect(JSON.stringify(await muster.api("source_list", {}))).not.toContain("private-abc");
});

test("a watched folder's files are read when they have settled, and again only when they change", async () => {
  const [muster, folder] = [await startMuster(), scratchFolder()];
  const save = (name: string, content: object, time: string) => {
    writeFileSync(join(folder, name), JSON.stringify(content));
    utimesSync(join(folder, name), new Date(time), new Date(time));
  };
  mkdirSync(join(folder, "team"));
  save("a.json", issue(1, { title: "First" }), "2020-01-01");
  save("bad.json", { source: "nothing else" }, "2020-01-01");
  await muster.api("source_add", { type: "folder", settings: { path: folder } });
  await eventually(async () => expect(await statuses(muster)).toEqual({ First: "todo" }));

  save("a.json", issue(1, { title: "First", state: "closed" }), "2020-01-02");
  save("team/b.json", issue(2, { title: "Second" }), "2020-01-01");
  await pollAfter(muster);
  await pollAfter(muster);
  expect(await statuses(muster)).toEqual({ First: "done", Second: "todo" });
  expect((await muster.api("reject_list", {})).items).toHaveLength(1);
});

test.each([
  ["redirect", (url: string) => ({ status: 307, headers: { location: url } })],
  ["next-page link", (url: string) => ({ body: [], headers: { link: `<${url}>; rel="next"` } })],
])("a %s to another server gets no request, and the source is named as failing", async (_, pointTo) => {
  const other = await startService(() => ({ body: [] }));
  const [muster, github] = await Promise.all([startMuster(), startService(() => pointTo(`${other.url}/issues`))]);
  await addPoller(muster, "github-repo", { repo: "shop/cart", url: github.url });
  expect(other.requests).toEqual([]);
  expect((await sourceOf(muster, "github-repo"))?.last_error).toContain(`points to ${other.url}`);
  expect(await muster.warnings()).toEqual([expect.stringContaining("github-repo is failing")]);
});

test("a credential is in no row, log, answer or export, even if the service quotes it", async () => {
  const [muster, linear, folder] = [await startMuster(), await startLinear([]), scratchFolder()];
  const secret = `${SECRET}-revoked`;
  const warn = vi.spyOn(muster.runtime.log, "warn");
  const added = await cli(["source", "add", "linear-poll", "--url", linear.url, "--json"], muster.env, secret);
  await pollAfter(muster);
  expect((await sourceOf(muster, "linear-poll"))?.last_error).toBe("Linear says: Unknown key …");
  expect((await cli(["export", folder, "--all"], muster.env)).code).toBe(0);

  const [row] = await muster.sql`select * from sources`;
  const exported = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  const events = await muster.api("event_list", {});
  expect(JSON.stringify([added, row, warn.mock.calls, events, exported])).not.toContain(secret);
  expect(exported.join()).not.toContain(row?.sealed_secret);
  expect(readFileSync(join(folder, "sources.jsonl"), "utf8")).toContain("A backup holds no credentials");
});

test("only an admin says what Muster reads, and a bad setting is refused by name", async () => {
  const muster = await startMuster({ worker: false });
  const ravi = await muster.join("ravi");
  const folder = { type: "folder", settings: { path: scratchFolder() } } as const;
  await expect(ravi("source_add", folder)).rejects.toMatchObject({ code: "forbidden" });
  const add = (type: string, settings: Record<string, string>, secret?: string) =>
    muster.api("source_add", { type: type as never, settings, secret });
  await expect(add("jira-poll", { url: "http://jira.invalid" }, SECRET)).rejects.toThrow(/https/);
  await expect(add("jira-poll", { url: "https://mina:pw@jira.invalid" }, SECRET)).rejects.toThrow(/no password/);
  await expect(add("folder", { path: "inbox" })).rejects.toThrow(/"path"/);
  await expect(add("github", { repo: "shop/cart" })).rejects.toThrow(/no setting "repo"/);
  await expect(add("slack", {})).rejects.toThrow(/signing secret/);
  await muster.api("source_add", folder);
  expect((await ravi("source_list", {})).items.map(({ settings }) => settings)).toEqual([{}]);
});
