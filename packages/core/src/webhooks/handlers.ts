import { randomBytes } from "node:crypto";
import { MusterError } from "@muster/schema";
import type { WebhookAttempt, webhookOperations } from "@muster/schema/operations/webhooks";
import { omit } from "es-toolkit";
import { numberEvents, record } from "../journal/journal.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import type { Handlers } from "../runtime/call.ts";
import { sealTarget } from "./target.ts";
import { listWebhooks, requireWebhook } from "./view.ts";

/** With its lease gone, a turn that is under way cannot save its position over the new one. */
const FRESH_START = { failures: 0, error: null, retry_at: null, paused: false, lease: null };

export const webhookHandlers: Handlers<typeof webhookOperations> = {
  async webhook_add(call, { name, url, replace, ...asked }) {
    const { sql, runtime, now } = call;
    const [earlier] = replace ? await listWebhooks(call, name) : [];
    const { host } = new URL(url);
    const format = asked.format ?? (host === "hooks.slack.com" ? "slack" : (earlier?.format ?? "standard"));
    const secret = format === "slack" ? null : (asked.secret ?? `whsec_${randomBytes(32).toString("base64")}`);
    const types = asked.types ?? earlier?.types ?? ["*"];
    const fields = { format, host, types, target: sealTarget(runtime, { url, secret }), ...FRESH_START };

    const saved = await sql`
      insert into webhooks ${sql({ name, ...fields, position: await numberEvents(call), created_at: now })}
      on conflict (name) do ${replace ? sql`update set ${sql(fields)}` : sql`nothing`}`;
    if (!saved.count) {
      throw new MusterError(
        "conflict",
        `There is a webhook named ${name}. Choose another name, or change it with --replace.`,
      );
    }
    await record(call, [{ type: earlier ? "webhook.updated" : "webhook.added", data: { name } }]);
    return { ...(await requireWebhook(call, name)), secret };
  },

  async webhook_list(call) {
    await numberEvents(call);
    return onePage(await listWebhooks(call));
  },

  async webhook_remove(call, { name }) {
    const webhook = await requireWebhook(call, name);
    await call.sql`delete from webhooks where name = ${name}`;
    await record(call, [{ type: "webhook.removed", data: { name } }]);
    return webhook;
  },

  async webhook_log(call, { name, limit, cursor }) {
    await requireWebhook(call, name);
    const rows = await call.sql<(WebhookAttempt & { id: number })[]>`
      select id, position, type, at, status, error, ms from webhook_attempts
      where webhook = ${name} and id < ${readNumberCursor(cursor, Number.MAX_SAFE_INTEGER)}
      order by id desc limit ${limit + 1}`;
    const page = pageFrom(rows, limit, ({ id }) => id);
    return { ...page, items: page.items.map((row) => omit(row, ["id"])) };
  },

  async webhook_replay(call, { name, from }) {
    const { sql } = call;
    const head = await numberEvents(call);
    if (from && from > head + 1) throw new MusterError("invalid", `from: the journal ends at position ${head}.`);
    await sql`update webhooks set ${sql({ ...FRESH_START, ...(from && { position: from - 1 }) })} where name = ${name}`;
    const webhook = await requireWebhook(call, name);
    await record(call, [{ type: "webhook.replayed", data: { name, from: webhook.position + 1 } }]);
    return webhook;
  },
};
