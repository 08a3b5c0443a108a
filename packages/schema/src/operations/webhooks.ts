import { z } from "zod";
import { journalEvent } from "../run.ts";
import { secret } from "../secret.ts";
import { type Contract, pageOf, paging, taskId } from "./contract.ts";

const webhookFormats = ["standard", "slack"] as const;
export type WebhookFormat = (typeof webhookFormats)[number];

const name = z.string().regex(/^\w[\w.-]{0,59}$/, "is not a name of up to 60 letters, digits, dots and dashes");

const typePattern = z
  .string()
  .max(100)
  .regex(/^(?:\*|[a-z_]+\.(?:\*|[a-z_]+))$/, "is not an event type such as task.done, or a family such as task.*");

const signingSecret = z
  .string()
  .regex(
    /^whsec_(?=.{32,88}$)(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/,
    'is not "whsec_" followed by 24 to 64 bytes in base64',
  );

const webhook = z.object({
  name: z.string(),
  format: z.enum(webhookFormats),
  host: z.string().describe("The rest of its address is kept secret"),
  types: z.array(z.string()),
  state: z.enum(["ok", "failing", "paused"]),
  position: z.int().describe("It is done with the journal up to here"),
  waiting: z.int().describe("Events that it has yet to go through"),
  failures: z.int().describe("In a row"),
  error: z.string().nullable(),
  retry_at: z.string().nullable(),
  created_at: z.string(),
});
export type Webhook = z.infer<typeof webhook>;

const attempt = z.object({
  position: z.int(),
  type: z.string(),
  at: z.string(),
  status: z.int().nullable().describe("Null if there was no answer"),
  error: z.string().nullable().describe("Null if it was delivered"),
  ms: z.int(),
});
export type WebhookAttempt = z.infer<typeof attempt>;

export const webhookOperations = {
  webhook_add: {
    summary: "Send the journal's shared events to an address, from now on",
    route: "POST /webhooks",
    scope: "admin",
    status: 201,
    input: z.strictObject({
      name,
      url: z.url({ protocol: /^https?$/, error: "is not an http or https address" }).max(2000),
      format: z.enum(webhookFormats).optional().describe("By default slack for hooks.slack.com, and else standard"),
      types: z.array(typePattern).min(1).max(100).optional().describe("All, by default"),
      secret: signingSecret.optional().describe("A new one, by default"),
      replace: z.boolean().optional().describe("Change the webhook of this name, which keeps its place in the journal"),
    }),
    output: webhook.extend({ secret: secret(z.string().nullable().describe("Shown once. Slack needs none")) }),
  },
  webhook_list: {
    summary: "List outgoing webhooks and how they are doing",
    route: "GET /webhooks",
    scope: "admin",
    input: z.strictObject({}),
    output: pageOf(webhook),
  },
  webhook_remove: {
    summary: "Remove a webhook and its log",
    route: "DELETE /webhooks/:name",
    scope: "admin",
    input: z.strictObject({ name }),
    output: webhook,
  },
  webhook_log: {
    summary: "List a webhook's latest attempts, the newest first",
    route: "GET /webhooks/:name/log",
    scope: "admin",
    input: z.strictObject({ name, ...paging }),
    output: pageOf(attempt),
  },
  webhook_replay: {
    summary: "Make a webhook try at once, from where it stands or from another position",
    route: "POST /webhooks/:name/replay",
    scope: "admin",
    input: z.strictObject({
      name,
      from: z.int().min(1).optional().describe("The position of the first event to send. A later one skips events"),
    }),
    output: webhook,
  },
} satisfies Record<string, Contract>;

export const journalOperations = {
  event_list: {
    summary: "Read the journal in order. To follow it, pass the last position as the cursor",
    route: "GET /events",
    scope: "read",
    input: z.strictObject({
      ...paging,
      task: taskId.optional(),
      latest: z.boolean().optional().describe("The last page, not the first"),
    }),
    output: pageOf(journalEvent),
  },
  overview: {
    summary: "Say how the queue and its runs are doing",
    route: "GET /overview",
    scope: "read",
    input: z.strictObject({}),
    output: z.object({
      open_tasks: z.int(),
      mean_audit_score: z.number().nullable(),
      runs: z.object({ unfinished: z.int(), failed: z.int(), median_ms: z.number().nullable() }),
    }),
  },
  warning_list: {
    summary: "List what makes the queue less complete than it looks",
    route: "GET /warnings",
    scope: "read",
    input: z.strictObject({}),
    output: pageOf(z.string()),
  },
} satisfies Record<string, Contract>;
