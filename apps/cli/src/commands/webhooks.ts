import { text } from "node:stream/consumers";
import type { Webhook, WebhookAttempt } from "@muster/schema/operations/webhooks";
import type { Command } from "commander";
import { api, readPages } from "../api.ts";
import { collect, define, wholeNumber } from "../define.ts";
import { output } from "../print/output.ts";
import { table } from "../print/table.ts";
import { dateAndTime } from "../print/text.ts";

const COLOURS = { ok: "green", failing: "red", paused: "yellow" } as const;

function webhookTable(webhooks: Webhook[]): string {
  return table(
    webhooks,
    [
      { heading: "NAME", cell: ({ name }) => name, style: () => "cyan" },
      { heading: "HOST", cell: ({ host }) => host, fills: true },
      { heading: "FORMAT", cell: ({ format }) => format },
      { heading: "TYPES", cell: ({ types }) => types.join(", "), most: 30 },
      { heading: "STATE", cell: ({ state }) => state, style: ({ state }) => COLOURS[state] },
      { heading: "WAITING", cell: ({ waiting }) => waiting },
    ],
    ({ error }) => error ?? "",
  );
}

function attemptTable(attempts: WebhookAttempt[], zone: string): string {
  return table(attempts, [
    { heading: "POSITION", cell: ({ position }) => position, style: () => "cyan" },
    { heading: "AT", cell: ({ at }) => dateAndTime(at, zone) },
    { heading: "TYPE", cell: ({ type }) => type },
    { heading: "MS", cell: ({ ms }) => ms },
    {
      heading: "RESULT",
      cell: ({ error }) => error ?? "Delivered",
      style: ({ error }) => (error ? "red" : "green"),
      fills: true,
    },
  ]);
}

export function addWebhookCommands(program: Command): void {
  const webhook = define(
    program,
    "webhook",
    "send the journal's events to other systems and to Slack",
    "muster webhook list",
  );

  define(
    webhook,
    "add <name> <url>",
    "add a webhook and print its signing secret; a URL of - is read from standard input",
    "muster webhook add deploys https://ci.example.com/muster --type task.done",
  )
    .option("--type <type>", "only events such as task.done or task.*; repeat it for each", collect)
    .option("--slack", "write Slack messages (the default for hooks.slack.com)")
    .option("--secret <secret>", "sign with this whsec_ secret, not a new one")
    .option("--replace", "change the webhook of this name, which keeps its place in the journal")
    .action(async (name, address, { type: types, slack, secret, replace }, command) => {
      const url = address === "-" ? await text(process.stdin) : address;
      const added = await api("webhook_add", { name, url, types, format: slack && "slack", secret, replace });
      await output(command, added, () =>
        added.secret
          ? `Saved ${added.name}. Its receiver verifies with this secret, which is shown once:\n${added.secret}`
          : `Saved ${added.name}.`,
      );
    });

  define(webhook, "list", "list webhooks and how they are doing", "muster webhook list").action(async (_, command) =>
    output(command, await api("webhook_list", {}), ({ items }) => webhookTable(items) || "No webhooks."),
  );

  define(webhook, "remove <name>", "remove a webhook", "muster webhook remove deploys").action(
    async (name, _, command) =>
      output(command, await api("webhook_remove", { name }), (removed) => `Removed ${removed.name}.`),
  );

  define(webhook, "log <name>", "print a webhook's latest attempts", "muster webhook log deploys")
    .option("--limit <count>", "at most this many", wholeNumber, 20)
    .action(async (name, { limit }, command) =>
      output(
        command,
        await readPages((paging) => api("webhook_log", { name, ...paging }), limit),
        async ({ items }) => attemptTable(items, (await api("member_me", {})).zone) || "Nothing has been sent yet.",
      ),
    );

  define(
    webhook,
    "replay <name>",
    "try again at once, or send again from a position",
    "muster webhook replay deploys --from 120",
  )
    .option("--from <position>", "the first event to send; a later one skips events", wholeNumber)
    .action(async (name, { from }, command) =>
      output(
        command,
        await api("webhook_replay", { name, from }),
        (replayed) => `${replayed.name} goes on from position ${replayed.position + 1}.`,
      ),
    );
}
