import { text } from "node:stream/consumers";
import { isWebhook, type SourceTypeName, sourceTypes } from "@muster/schema/source-types";
import type { Command } from "commander";
import { pick } from "es-toolkit";
import { inMyZone } from "../answers.ts";
import { api, connection } from "../api.ts";
import { define } from "../define.ts";
import { wholeNumber } from "../options.ts";
import { output } from "../print/output.ts";
import { renderAdded, renderSourceList } from "../print/sources.ts";
import { paragraph, sections } from "../print/table.ts";

export function addSourceCommands(program: Command): void {
  const source = define(program, "source", "add, list and remove incoming webhooks and pollers", "muster source list");
  const add = define(source, "add", "add a source of one of these types", "muster source add github");
  for (const type of Object.keys(sourceTypes) as SourceTypeName[]) {
    addType(add.commandsGroup(isWebhook(type) ? "Webhooks:" : "Pollers:"), type);
  }

  define(source, "list", "list sources, with their last success or error", "muster source list").action(
    async (_, command) => output(command, await api("source_list", {}), inMyZone(renderSourceList)),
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
        type,
        name,
        every_seconds: options.every,
        ...pick(options, ["shared", "member", "replace"]),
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
