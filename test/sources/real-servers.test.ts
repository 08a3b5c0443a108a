import { ImapFlow } from "imapflow";
import { expect, onTestFinished, test } from "vitest";
import { eventually, NOW, startMuster } from "../support/muster.ts";
import { startAlertmanager, startDovecot } from "../support/peers.ts";
import { addPoller, mail, pollAfter, SECRET, sourceOf } from "../support/sources.ts";

test("mail in Dovecot becomes its owner's tasks, once each, and stays unread", async (context) => {
  const port = await startDovecot(context, SECRET);
  const client = new ImapFlow({ host: "127.0.0.1", port, auth: { user: "mina", pass: SECRET }, logger: false });
  await client.connect();
  onTestFinished(() => client.close());
  const post = (id: number, wish: string, date = NOW) =>
    client.append("Work", mail(id, wish, `Could you please ${wish} by Friday?`), [], new Date(date));
  await client.mailboxCreate("Work");
  await post(1, "sign the old lease agreement", "2025-03-01T00:00:00Z");
  await post(2, "renew the wildcard certificate");

  const muster = await startMuster();
  const titles = async () => (await muster.tasks()).map(({ title }) => title).sort();
  const settings = { host: "127.0.0.1", port: String(port), user: "mina@example.com", mailbox: "Work" };
  await addPoller(muster, "imap", settings);
  expect(await sourceOf(muster, "imap")).toMatchObject({ status: "ok", last_error: null });
  expect(await titles()).toEqual(["Renew the wildcard certificate"]);
  expect(await muster.tasks()).toMatchObject([{ assignee: "mina" }]);
  expect(await muster.tasks(await muster.join("ravi", "person", "admin"))).toEqual([]);

  await pollAfter(muster);
  await post(3, "send the quarterly budget");
  await pollAfter(muster);
  expect(await titles()).toEqual(["Renew the wildcard certificate", "Send the quarterly budget"]);
  const { items: runs } = await muster.api("run_list", {});
  expect(runs.reduce((sum, { counts }) => sum + counts.signals, 0)).toBe(2);
  expect(await client.status("Work", { unseen: true })).toMatchObject({ unseen: 3 });

  // A mailbox that is made anew numbers its mail from 1 again.
  await client.mailboxDelete("Work");
  await client.mailboxCreate("Work");
  await post(4, "book the offsite venue");
  await pollAfter(muster);
  expect(await titles()).toContain("Book the offsite venue");

  await addPoller(muster, "imap", settings, { secret: "another-password", replace: true });
  expect(await sourceOf(muster, "imap")).toMatchObject({
    status: "failing",
    last_error: expect.stringMatching(/Authentication failed/),
  });
});

test("an alert from Alertmanager is one task that closes when resolved and returns when it fires again", async (context) => {
  const muster = await startMuster({ env: { MUSTER_CLOCK_OFFSET_MS: "0" } });
  const { url, secret } = await muster.api("source_add", { type: "alertmanager" });
  const alertmanager = await startAlertmanager(context, {
    route: { receiver: "muster", group_by: ["alertname"], group_wait: "0s", group_interval: "200ms" },
    receivers: [
      { name: "muster", webhook_configs: [{ url, http_config: { authorization: { credentials: secret } } }] },
    ],
  });
  const labels = { alertname: "DiskFull", instance: "db-1", severity: "critical" };
  const report = async (times: object, status: string) => {
    const headers = { "content-type": "application/json" };
    const body = JSON.stringify([{ labels, ...times }]);
    expect((await fetch(`${alertmanager}/api/v2/alerts`, { method: "POST", headers, body })).status).toBe(200);
    await eventually(async () =>
      expect(await muster.tasks()).toMatchObject([{ id: "MU-1", urgency: "critical", status }]),
    );
  };
  const startsAt = new Date();
  await report({ startsAt }, "todo");
  await report({ startsAt, endsAt: new Date() }, "done");
  // Its sender missed a resend, and now goes on as if nothing had happened.
  await report({ startsAt }, "todo");
  await report({ startsAt, endsAt: new Date() }, "done");
  await report({ startsAt: new Date() }, "todo");
});
