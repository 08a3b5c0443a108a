import { randomBytes } from "node:crypto";
import { MusterError } from "@muster/schema";
import type { Webhook, webhookOperations } from "@muster/schema/operations/webhooks";
import type { WebhookRow } from "@muster/schema/tables";
import { omit, pick } from "es-toolkit";
import { numberEvents, record } from "../journal/journal.ts";
import { onePage, pageFrom, readNumberCursor } from "../paging.ts";
import type { Handlers } from "../runtime/call.ts";
import type { Context } from "../runtime/context.ts";
import { seal } from "../secrets.ts";
import type { Target } from "./sender.ts";

/** With its lease gone, a job that is under way cannot save its position over the new one. */
const FRESH_START = { failures: 0, error: null, retry_at: null, paused: false, lease: null };
const NO_TARGET = "Its address and secret were not in the backup";
/** Fewer failures in a row count as transient. */
const FAILURES_WORTH_A_WARNING = 3;

/** `head` is the journal's last position. */
function viewOf(webhook: WebhookRow, head: number): Webhook {
  const { paused, target, failures, position, error } = webhook;
  return {
    ...pick(webhook, ["name", "format", "host", "types", "position", "failures", "retry_at", "created_at"]),
    state: paused || !target ? "paused" : failures ? "failing" : "ok",
    waiting: Math.max(0, head - position),
    error: target ? error : NO_TARGET,
  };
}

export async function listWebhooks(context: Context): Promise<Webhook[]> {
  const head = await numberEvents(context);
  return (await context.store.webhooks.all()).map((webhook) => viewOf(webhook, head));
}

async function requireWebhook({ store }: Context, name: string): Promise<WebhookRow> {
  const webhook = await store.webhooks.find(name);
  if (!webhook) throw new MusterError("not_found", `There is no webhook named ${name}. See: muster webhook list`);
  return webhook;
}

export async function webhookWarnings({ store }: Context): Promise<string[]> {
  return (await store.webhooks.all()).flatMap(({ name, target, paused, failures }) => {
    if (!target) return `Webhook ${name} is paused. ${NO_TARGET}: muster webhook add ${name} URL --replace`;
    if (paused) return `Webhook ${name} is paused, and its events wait. Resume it: muster webhook replay ${name}`;
    if (failures < FAILURES_WORTH_A_WARNING) return [];
    return `Webhook ${name} has failed ${failures} times in a row, and its events wait. See: muster webhook log ${name}`;
  });
}

export const webhookHandlers: Handlers<typeof webhookOperations> = {
  async webhook_add(call, { name, url, replace, ...asked }) {
    const { store, runtime, now } = call;
    const earlier = await store.webhooks.find(name);
    const { host } = new URL(url);
    const format = asked.format ?? (host === "hooks.slack.com" ? "slack" : (earlier?.format ?? "standard"));
    const secret = format === "slack" ? null : (asked.secret ?? `whsec_${randomBytes(32).toString("base64")}`);
    const types = asked.types ?? earlier?.types ?? ["*"];
    const target = seal(runtime, JSON.stringify({ url, secret } satisfies Target));
    const fields = { name, format, host, types, target, ...FRESH_START };

    const head = await numberEvents(call);
    const [added] = await store.webhooks.insertIfAbsent([{ ...fields, position: head, created_at: now }]);
    if (!added && !replace) {
      const message = `There is a webhook named ${name}. Choose another name, or change it with --replace.`;
      throw new MusterError("conflict", message);
    }
    if (!added) await store.webhooks.update([fields]);
    await record(call, [{ type: added ? "webhook.added" : "webhook.updated", data: { name } }]);
    return { ...viewOf(await requireWebhook(call, name), head), secret };
  },

  webhook_list: async (call) => onePage(await listWebhooks(call)),

  async webhook_remove(call, { name }) {
    const webhook = viewOf(await requireWebhook(call, name), await numberEvents(call));
    await call.store.webhooks.remove(name);
    await record(call, [{ type: "webhook.removed", data: { name } }]);
    return webhook;
  },

  async webhook_log(call, { name, limit, cursor }) {
    await requireWebhook(call, name);
    const before = readNumberCursor(cursor, Number.MAX_SAFE_INTEGER);
    const page = pageFrom(await call.store.webhooks.attemptsBefore(name, before, limit + 1), limit, ({ id }) => id);
    return { ...page, items: page.items.map((row) => omit(row, ["id"])) };
  },

  async webhook_replay(call, { name, from }) {
    const head = await numberEvents(call);
    if (from && from > head + 1) throw new MusterError("invalid", `from: the journal ends at position ${head}.`);
    await call.store.webhooks.update([{ name, ...FRESH_START, ...(from && { position: from - 1 }) }]);
    const webhook = await requireWebhook(call, name);
    await record(call, [{ type: "webhook.replayed", data: { name, from: webhook.position + 1 } }]);
    return viewOf(webhook, head);
  },
};
