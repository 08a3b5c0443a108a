import type { Command } from "commander";

/** Each asks the command what may come next, so it never grows stale. With no answer, it completes file names. */
export const scripts = {
  bash: `_muster() {
  local IFS=$'\\n'
  COMPREPLY=($(muster complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f1))
}
complete -o default -F _muster muster`,
  zsh: `_muster() {
  local -a found=(\${(f)"$(muster complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  _describe muster found || _files
}
compdef _muster muster`,
  fish: `function __muster_complete
  set -l word (commandline -ct)
  muster complete -- (commandline -opc)[2..] "$word" 2>/dev/null | string match '*'; or __fish_complete_path "$word"
end
complete -c muster -f -a '(__muster_complete)'`,
};

interface Completion {
  word: string;
  meaning: string;
}

/** What may take the place of the last word, which is the one being typed. */
export function completionsFor(program: Command, words: string[]): Completion[] {
  const [typed = "", previous] = words.toReversed();
  const command = words
    .slice(0, -1)
    .reduce((parent, word) => parent.commands.find((child) => child.name() === word) ?? parent, program);
  return offersOf(command, typed, previous).filter(({ word }) => word.startsWith(typed));
}

function offersOf(command: Command, typed: string, previous?: string): Completion[] {
  const help = command.createHelp();
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  const plain = (words: string[] = []): Completion[] => words.map((word) => ({ word, meaning: "" }));
  const awaitingValue = options.find(({ long, required }) => required && long === previous);
  if (awaitingValue) return plain(awaitingValue.argChoices);
  if (typed.startsWith("-")) return options.map(({ long = "", description }) => ({ word: long, meaning: description }));
  return [
    ...help.visibleCommands(command).map((child) => ({ word: child.name(), meaning: child.description() })),
    ...command.registeredArguments.flatMap(({ argChoices }) => plain(argChoices)),
  ];
}
