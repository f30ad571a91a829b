import "./configure-zod.ts";
import { messageOf, UserError } from "@rein/core";
import { Command, type ParseOptionsResult } from "commander";
import { version } from "../../../package.json";
import { subcommands } from "./commands/index.ts";
import { refuseForeignCommand } from "./foreign-flags.ts";
import { applyHelpStyle } from "./help-style.ts";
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

export async function runCli(given: string[]): Promise<void> {
  const args = spellOutHelp(given);
  const [first = ""] = args;
  const wantsHelp = args.includes("--help") || args.includes("-h");
  const names = Object.hasOwn(subcommands, first) ? [first] : wantsHelp ? Object.keys(subcommands) : [];
  try {
    await (await createProgram(names)).parseAsync(args, { from: "user" });
  } catch (error) {
    complain(`rein: ${messageOf(error)}`);
    process.exit(1);
  }
}

/** `rein help mcp` is `rein mcp --help`, while `rein help me with this` stays a prompt. */
function spellOutHelp(args: string[]): string[] {
  const [first, ...topic] = args;
  const isRequest = first === "help" && (topic.length === 0 || Object.hasOwn(subcommands, topic[0] ?? ""));
  return isRequest ? [...topic, "--help"] : args;
}

/** A misplaced or foreign subcommand would otherwise go to the model as a prompt. */
function checkNotSubcommand([word = ""]: string[]): void {
  refuseForeignCommand(word);
  if (!Object.hasOwn(subcommands, word)) return;
  throw new UserError(`Put the command before its flags, as in \`rein ${word} --help\`. Put a prompt in quotes.`);
}

/** The command line with the named subcommands; the others are not even loaded. */
export async function createProgram(names: readonly string[]): Promise<Command> {
  const program = new Program("rein")
    .description("An open coding agent. Starts the interactive screen, or with -p answers once and exits.")
    .version(`${version} (rein)`, "-v, --version", "print the version")
    .enablePositionalOptions()
    .argument("[prompt...]", "what to do")
    .action(async (words: string[], flags: RunFlags) => {
      if (!flags.print) checkNotSubcommand(words);
      const { run } = await import("./run.ts");
      await run(words.join(" "), flags);
    });
  applyHelpStyle(program);
  addRunFlags(program);
  const loaders = new Set(names.map((name) => subcommands[name]));
  for (const load of loaders) (await load?.())?.register(program);
  return program;
}
