import type { Command } from "commander";

/** After the words in `key`, these can follow. */
type Row = [key: string, words: string[]];

/** A row for each command, and one for each flag that takes a value; no words there means a file. */
function rowsOf(command: Command, path: string): Row[] {
  const spellings = (option: { short?: string; long?: string }): string[] =>
    [option.short ?? [], option.long ?? []].flat();
  const options = command.createHelp().visibleOptions(command);
  const words = [
    ...command.commands.map((child) => child.name()),
    ...command.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
    ...options.flatMap(spellings),
  ];
  return [
    [path, words],
    ...options.flatMap((option) =>
      (option.required ? spellings(option) : []).map((flag): Row => [`${path} ${flag}`, option.argChoices ?? []]),
    ),
    ...command.commands.flatMap((child) => rowsOf(child, `${path} ${child.name()}`)),
  ];
}

function bash(rows: Row[]): string {
  return `_rein_words() {
  case $1 in
${rows.map(([key, words]) => `    '${key}') echo '${words.join(" ")}' ;;`).join("\n")}
    *) return 1 ;;
  esac
}
_rein() {
  local at=rein last= word words
  for word in "\${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    last=$word
    [[ $word != -* ]] && _rein_words "$at $word" >/dev/null && at="$at $word"
  done
  words=$(_rein_words "$at $last" || _rein_words "$at")
  COMPREPLY=($(compgen -W "$words" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _rein rein`;
}

function fish(rows: Row[]): string {
  return `function __rein_words
  switch "$argv"
${rows.map(([key, words]) => `    case '${key}'\n      printf '%s\\n' ${words.join(" ")}`).join("\n")}
    case '*'
      return 1
  end
end
function __rein
  set -l at rein
  set -l typed (commandline -opc)
  for word in $typed[2..]
    not string match -q -- '-*' $word; and __rein_words $at $word >/dev/null; and set -a at $word
  end
  __rein_words $at $typed[-1]; or __rein_words $at
end
complete -c rein -a '(__rein)'`;
}

const WRITERS = {
  bash,
  zsh: (rows: Row[]): string => `autoload -Uz bashcompinit && bashcompinit\n${bash(rows)}`,
  fish,
};

export type CompletionShell = keyof typeof WRITERS;
export const COMPLETION_SHELLS: string[] = Object.keys(WRITERS);

export function completionScript(program: Command, shell: CompletionShell): string {
  return WRITERS[shell](rowsOf(program, "rein"));
}
