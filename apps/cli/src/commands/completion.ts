import { Argument, type Command } from "commander";
import { completionsFor, scripts } from "../completion.ts";
import { define } from "../define.ts";
import { output } from "../print/output.ts";

export function addCompletionCommand(program: Command): void {
  define(program, "completion", "print a script that completes commands", "muster completion bash >> ~/.bashrc")
    .addArgument(new Argument("<shell>", "the shell to print it for").choices(Object.keys(scripts)))
    .action((shell: keyof typeof scripts, _, command) =>
      output(command, { script: scripts[shell] }, ({ script }) => script),
    );

  program.command("complete [words...]", { hidden: true }).action((words: string[]) => {
    for (const { word, meaning } of completionsFor(program, words)) console.log(`${word}\t${meaning}`);
  });
}
