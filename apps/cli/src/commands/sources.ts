import { text } from "node:stream/consumers";
import type { Output } from "@muster/schema/operations/index";
import type { Source } from "@muster/schema/operations/sources";
import { isWebhook, type SourceTypeName, sourceTypes } from "@muster/schema/source-types";
import type { Command } from "commander";
import { pick } from "es-toolkit";
import { api, connection } from "../api.ts";
import { define, wholeNumber } from "../define.ts";
import { output } from "../print/output.ts";
import { paragraph, sections, table } from "../print/table.ts";
import { dateAndTime, oneLine, type Style } from "../print/text.ts";

const STATUS_STYLES: Record<Source["status"], Style> = { new: "dim", ok: "green", waiting: "yellow", failing: "red" };

export function addSourceCommands(program: Command): void {
  const source = define(program, "source", "add, list and remove incoming webhooks and pollers", "muster source list");
  const add = define(source, "add", "add a source of one of these types", "muster source add github");
  for (const type of Object.keys(sourceTypes) as SourceTypeName[]) {
    addType(add.commandsGroup(isWebhook(type) ? "Webhooks:" : "Pollers:"), type);
  }

  define(source, "list", "list sources, with their last success or error", "muster source list").action(
    async (_, command) =>
      output(command, await api("source_list", {}), async ({ items }) =>
        renderSources(items, (await api("member_me", {})).zone),
      ),
  );
  define(source, "remove <name>", "remove a source; its tasks stay", "muster source remove github").action(
    async (name, _, command) => output(command, await api("source_remove", { name }), () => `Removed ${name}.`),
  );
}

function addType(add: Command, type: SourceTypeName): void {
  const { title, every, asks, settings = {} } = sourceTypes[type];
  const needed = Object.entries(settings).filter(([, setting]) => !setting.optional && !setting.default);
  const example = [`muster source add ${type}`, ...needed.map(([name, setting]) => `--${name} ${setting.example}`)];
  const command = define(add, `${type} [name]`, title, example.join(" "));
  for (const [name, setting] of Object.entries(settings)) {
    const method = setting.optional ? "option" : "requiredOption";
    command[method](`--${name} <${name}>`, setting.about, setting.default);
  }
  if (every) command.option("--every <seconds>", "the time between polls", wholeNumber, every);
  else if (!asks) command.option("--own-secret", "enter a secret, in place of one that Muster makes");
  if (asks) command.addHelpText("after", `\nIt asks for ${asks}, or reads it from standard input.`);
  command
    .option("--shared", "show its mail and direct messages to the whole team")
    .option("--member <name>", "whose its mail, direct messages and calendar are (default: yours)")
    .option("--replace", "take the place of the source of this name")
    .action(async (name: string = type, options) => {
      const added = await api("source_add", {
        ...{ type, name, every_seconds: options.every, ...pick(options, ["shared", "member", "replace"]) },
        settings: pick(options, Object.keys(settings)),
        secret: asks || options.ownSecret ? await askSecret(type, name) : undefined,
      });
      await output(command, added, renderAdded);
    });
}

/** Never an argument, which would stay in the shell's history and show among the machine's processes. */
async function askSecret(type: SourceTypeName, name: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).trim() || undefined;
  const { asks = "the secret", setup } = sourceTypes[type];
  // Some senders show their secret only once they have the address.
  const server = (process.env.MUSTER_PUBLIC_URL || connection().url).replace(/\/$/, "");
  const url = isWebhook(type) ? `URL  ${server}/hooks/${name}` : "";
  console.error(`${sections(paragraph(setup, 0), url)}\n`);
  const { default: password } = await import("@inquirer/password");
  return password({ message: `Paste ${asks}:`, mask: true }, { output: process.stderr });
}

function renderAdded({ name, url, secret, setup, every_seconds }: Output<"source_add">): string {
  if (!url) return `Added ${name}. It is read now, and every ${every_seconds} seconds. See: muster source list`;
  const isLocal = /^http:\/\/(?:127\.|localhost|\[::1\])/.test(url);
  return sections(
    [`URL     ${url}`, secret && `Secret  ${secret}  (shown only this once)`].filter(Boolean).join("\n"),
    paragraph(setup, 0),
    isLocal
      ? paragraph("Only this machine reaches that URL. For others, set MUSTER_PUBLIC_URL or add a poller.", 0)
      : "",
  );
}

function renderSources(sources: Source[], zone: string): string {
  const time = (instant: string | null): string => (instant ? dateAndTime(instant, zone) : "never");
  const rows = table(sources, [
    { heading: "NAME", cell: ({ name }) => name, style: () => "cyan" },
    { heading: "TYPE", cell: ({ type }) => type, needs: 90 },
    { heading: "STATUS", cell: ({ status }) => status, style: ({ status }) => STATUS_STYLES[status] },
    { heading: "LAST SUCCESS", cell: ({ last_success_at }) => time(last_success_at) },
    { heading: "REFUSED", cell: ({ refused }) => refused || null },
    { heading: "WHERE", cell: ({ url, settings }) => url ?? Object.values(settings).join(" "), fills: true },
  ]);
  const errors = sources
    .filter(({ status }) => status === "failing" || status === "waiting")
    .map(({ name, last_error, last_error_at, next_poll_at }) => {
      const retry = next_poll_at ? ` (next try: ${time(next_poll_at)})` : "";
      return paragraph(`${name}, ${time(last_error_at)}: ${oneLine(last_error ?? "")}${retry}`, 0);
    });
  return sections(rows, ...errors) || 'No sources yet. "muster source add" lists the types.';
}
