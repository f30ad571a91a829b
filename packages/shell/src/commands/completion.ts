import { Argument, type Command } from "commander";
import { createProgram } from "../cli.ts";
import { COMPLETION_SHELLS, type CompletionShell, completionScript } from "../completion-scripts.ts";
import { writeLine } from "../output.ts";
import { subcommands } from "./index.ts";

export function register(program: Command): void {
  program
    .command("completion")
    .description("Print a script that completes rein's commands and flags")
    .addArgument(new Argument("<shell>").choices(COMPLETION_SHELLS))
    .action(async (shell: CompletionShell): Promise<void> => {
      writeLine(completionScript(await createProgram(Object.keys(subcommands)), shell));
    });
}
