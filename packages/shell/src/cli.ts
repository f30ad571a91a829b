import "./configure-zod.ts";
import { messageOf } from "@rein/core";
import { Command, type ParseOptionsResult } from "commander";
import { version } from "../../../package.json";
import { subcommands } from "./commands/index.ts";
import { complain } from "./output.ts";
import { addRunFlags, type RunFlags } from "./run-flags.ts";

/** A word that starts with a dash, but is text: a Markdown list, or a file with frontmatter. */
const DASHED_TEXT = /^-[^\s=]*\s/;

class Program extends Command {
  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    const isText = unknown.every((word) => !word.startsWith("-") || DASHED_TEXT.test(word));
    const forSubcommand = this.commands.some((command) =>
      [command.name(), ...command.aliases()].includes(operands[0] ?? ""),
    );
    return isText && !forSubcommand ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown };
  }
}

export async function runCli(args: string[]): Promise<void> {
  const [first = ""] = args;
  const wantsHelp = first === "help" || args.includes("--help") || args.includes("-h");
  const names = Object.hasOwn(subcommands, first) ? [first] : wantsHelp ? Object.keys(subcommands) : [];
  try {
    await (await createProgram(names)).parseAsync(args, { from: "user" });
  } catch (error) {
    complain(`rein: ${messageOf(error)}`);
    process.exit(1);
  }
}

/** The command line with the named subcommands; the others are not even loaded. */
export async function createProgram(names: readonly string[]): Promise<Command> {
  const program = new Program("rein")
    .description("An open coding agent. Starts the interactive screen, or with -p answers once and exits.")
    .version(`${version} (rein)`, "-v, --version")
    .showHelpAfterError("Run it with --help to see what it takes.")
    .enablePositionalOptions()
    .argument("[prompt...]", "what to do")
    .action(async (words: string[], flags: RunFlags) => {
      const { run } = await import("./run.ts");
      await run(words.join(" "), flags);
    });
  addRunFlags(program);
  const loaders = new Set(names.map((name) => subcommands[name]));
  for (const load of loaders) (await load?.())?.register(program);
  return program;
}
