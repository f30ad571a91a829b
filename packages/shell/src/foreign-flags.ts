import { UserError } from "@rein/core";
import { type Command, Option } from "commander";

/** Flags of Claude Code and its SDKs that change nothing about what may run or what is kept. */
const IGNORED_FLAGS = [
  "--advisor <model>",
  "--autocompact <size>",
  "--await-initialize",
  "--ax-screen-reader",
  "-d, --debug [filter]",
  "--debug-file <path>",
  "--debug-to-stderr",
  "--exclude-dynamic-system-prompt-sections",
  "--ide",
  "--initialize-fields <list>",
  "--no-chrome",
  "--prompt-suggestions",
  "--teammate-mode <mode>",
  "--thinking-display <mode>",
];

const LOCAL_ONLY = "rein runs only on this machine, so leave it out.";
const DETACH = "Start rein under tmux or nohup instead.";
const USE_SETTINGS = "Pass the restrictions in --settings, or in a managed settings file.";

/** Flags whose user counts on something that rein does not do, each with the next step. */
const REFUSED_FLAGS: Record<string, string> = {
  "--append-subagent-system-prompt": "Put the text in the agents' definitions, or in a SubagentStart hook.",
  "--await-claim": "Start one process for each conversation.",
  "--background": DETACH,
  "--bg": DETACH,
  "--channels": "Send the messages through --input-format stream-json.",
  "--chrome": "Add a browser's MCP server with `rein mcp add`.",
  "--cloud": LOCAL_ONLY,
  "--environment": LOCAL_ONLY,
  "--exec": DETACH,
  "--from-pr": "Name the conversation with --name, and pass that name to --resume.",
  "--managed-settings": USE_SETTINGS,
  "--managed-settings-in-initialize": USE_SETTINGS,
  "--plugin-dir-no-mcp": "Use --plugin-dir with --strict-mcp-config.",
  "--plugin-url": "Download the plugin, and pass its folder to --plugin-dir.",
  "--project-config-root": "Start rein in that directory, and pass the other to --add-dir.",
  "--rc": LOCAL_ONLY,
  "--ref": LOCAL_ONLY,
  "--remote": LOCAL_ONLY,
  "--remote-control": LOCAL_ONLY,
  "--resume-drops-turn": "Use --resume-session-at alone.",
  "--safe-mode": "Use --bare, which loads no hooks, plugins, MCP servers or instruction files.",
  "--sdk-url": "Use --input-format stream-json on standard input.",
  "--session-mirror": "Copy the transcript from ~/.rein/projects instead.",
  "--teleport": LOCAL_ONLY,
  "--tmux": DETACH,
};

/** Claude Code's subcommands. Those that could start a prompt, such as `import` and `stop`, are left out. */
const REFUSED_COMMANDS: Record<string, string> = {
  agents: "`rein doctor` lists the agent types.",
  "auto-mode": "Allow calls with permission rules instead.",
  config: "Use /config on the screen, or edit ~/.rein/settings.json.",
  daemon: DETACH,
  "remote-control": "Reach rein over SSH instead.",
  "self-hosted-runner": "Run `rein -p` in your own CI instead.",
  "setup-token": "Save an API key or a cloud provider with `rein auth login`.",
  ultrareview: "Run `rein plugin install review@rein`, then use /review.",
};

export function refuseForeignCommand(word: string): void {
  if (Object.hasOwn(REFUSED_COMMANDS, word))
    throw new UserError(`There is no command \`rein ${word}\`. ${REFUSED_COMMANDS[word]}`);
}

/** Declares only those that `args` names, which spares every other run the work. */
export function addForeignFlags(program: Command, args: readonly string[]): void {
  const given = new Set(args.map((arg) => arg.split("=", 1)[0]));
  for (const flags of IGNORED_FLAGS) {
    if (flags.split(/,? /).some((name) => given.has(name))) program.addOption(new Option(flags).hideHelp());
  }
  for (const [flag, advice] of Object.entries(REFUSED_FLAGS)) {
    if (!given.has(flag)) continue;
    const option = new Option(`${flag} [value]`).hideHelp();
    program.addOption(option).on(`option:${option.name()}`, () => {
      throw new UserError(`${flag} is not supported. ${advice}`);
    });
  }
}
