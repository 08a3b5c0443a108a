import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { inMyZone } from "../answers.ts";
import { api, readPages } from "../api.ts";
import { define } from "../define.ts";
import { collect, LIMIT, wholeNumber } from "../options.ts";
import { output } from "../print/output.ts";
import { renderAttempts, renderWebhooks } from "../print/webhooks.ts";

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
    output(command, await api("webhook_list", {}), renderWebhooks),
  );

  define(webhook, "remove <name>", "remove a webhook", "muster webhook remove deploys").action(
    async (name, _, command) =>
      output(command, await api("webhook_remove", { name }), (removed) => `Removed ${removed.name}.`),
  );

  define(webhook, "log <name>", "print a webhook's latest attempts", "muster webhook log deploys")
    .option(...LIMIT, 20)
    .action(async (name, { limit }, command) =>
      output(
        command,
        await readPages((paging) => api("webhook_log", { name, ...paging }), limit),
        inMyZone(renderAttempts),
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
