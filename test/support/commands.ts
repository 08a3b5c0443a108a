import { createProgram } from "@muster/cli/program";
import { split } from "shlex";
import { commandsOf, nameOf } from "../../scripts/reference/commands.ts";

/** The arguments that a line of shell gives to `muster`, up to a pipe, redirection or comment. */
export function argumentsIn(line: string) {
  return split(/\bmuster (.*?)(?: +[|<>&#].*|\)"?|)$/.exec(line)?.[1] ?? "");
}

/** Which command these arguments would run, without running it. Wrong usage throws. */
export async function commandFor(words: string[]) {
  const program = await createProgram(words[0]);
  let ran = { name: "", json: false };
  for (const command of commandsOf(program)) {
    command.action(() => {
      ran = { name: nameOf(command), json: command.optsWithGlobals().json };
    });
  }
  await program.parseAsync(words, { from: "user" });
  return ran;
}
