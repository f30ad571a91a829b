import { type Command, Help } from "commander";
import { complain } from "./output.ts";

/** Gives commander's help and errors the voice of rein's own. Subcommands inherit it. */
export function applyHelpStyle(program: Command): void {
  program
    .showHelpAfterError("Run it with --help to see what it takes.")
    .helpOption("-h, --help", "show this help")
    .configureHelp({
      minWidthToWrap: 30,
      // A flag's second long spelling would leave too little room to wrap the descriptions.
      optionTerm: (option) => option.flags.replace(/^(--\S+), --\S+/, "$1"),
      subcommandTerm: (command) => new Help().subcommandTerm(command).replace(" [options]", ""),
      // A sentence above its own help, and a phrase like the flags' in a list.
      subcommandDescription: (command) =>
        command.name() === "help"
          ? "show a command's help"
          : command.description().replace(/^./, (first) => first.toLowerCase()),
    })
    .configureOutput({
      outputError: (text) =>
        complain(text.trimEnd().replace(/^error: (.)/, (_, first: string) => `rein: ${first.toUpperCase()}`)),
    });
}
