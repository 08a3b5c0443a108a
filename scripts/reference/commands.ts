import type { Command } from "commander";

/** The commands that the help lists, each followed by its subcommands. */
export function commandsOf(parent: Command): Command[] {
  const listed = parent.createHelp().visibleCommands(parent);
  return parent.commands
    .filter((command) => listed.includes(command))
    .flatMap((child) => [child, ...commandsOf(child)]);
}

export function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

export function exampleOf(command: Command): string | undefined {
  let help = "";
  command
    .configureOutput({
      writeOut: (text) => {
        help += text;
      },
    })
    .outputHelp();
  return /^Example:\n {2}(.+)/m.exec(help)?.[1];
}
