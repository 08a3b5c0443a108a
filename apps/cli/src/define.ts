import type { Command } from "commander";

/** A subcommand whose help ends with an example. */
export function define(parent: Command, usage: string, description: string, example: string): Command {
  return parent.command(usage).description(description).addHelpText("after", `\nExample:\n  ${example}`);
}
