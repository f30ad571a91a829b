import type { Agent } from "@rein/agent/agent";
import { type Awaitable, UserError } from "@rein/core";
import type { App } from "../app.ts";
import type { CommandSummary } from "../input/completion.ts";

/** A command that needs the screen. It runs at once, even during a turn. */
interface ScreenCommand extends CommandSummary {
  /** Given arguments, the agent's command of the same name answers instead. */
  defers?: boolean;
  /** Changes the conversation, so it cannot run during a turn. */
  idleOnly?: boolean;
  load(): Promise<{ run(app: App, args: string): Awaitable<void> }>;
}

// biome-ignore format: one command to a line
const SCREEN_COMMANDS: ScreenCommand[] = [
  { name: "help", description: "Show the keys and commands", load: () => import("./help.ts") },
  { name: "context", description: "Map what fills the context window", load: () => import("./context.ts") },
  { name: "model", argumentHint: "[name]", description: "Choose the model", defers: true, load: () => import("./model.ts") },
  { name: "effort", argumentHint: "[level]", description: "Choose how hard the model thinks", defers: true, load: () => import("./effort.ts") },
  { name: "resume", aliases: ["continue"], argumentHint: "[name]", description: "Go back to an earlier conversation", idleOnly: true, load: () => import("./resume.ts") },
  { name: "rewind", aliases: ["undo", "checkpoint"], description: "Take back code, conversation or both", idleOnly: true, load: () => import("./rewind.ts") },
  { name: "config", aliases: ["settings"], argumentHint: "[key=value]", description: "Change settings", load: () => import("./config.ts") },
  { name: "status", description: "Show the model, account and settings in use", load: () => import("./status.ts") },
  { name: "memory", description: "Edit instruction files and memory", load: () => import("./memory.ts") },
  { name: "plugin", aliases: ["plugins"], argumentHint: "[action]", description: "Browse, install and manage plugins", defers: true, load: () => import("./plugin.ts") },
  { name: "tasks", description: "Look at or stop background tasks", load: () => import("./tasks.ts") },
  { name: "diff", description: "Show the uncommitted changes", load: () => import("./diff.ts") },
  { name: "export", argumentHint: "[file]", description: "Save the conversation as Markdown", load: () => import("./export.ts") },
  { name: "copy", description: "Copy the last reply, or its code", load: () => import("./copy.ts") },
  { name: "login", description: "Set up a key, a cloud provider or a local server", idleOnly: true, load: () => import("./login.ts") },
  { name: "logout", description: "Remove the saved key in use", idleOnly: true, load: () => import("./logout.ts") },
  { name: "exit", aliases: ["quit"], description: "Leave rein", load: async () => ({ run: (app) => app.quit() }) },
];

export const screenCommands: string[] = SCREEN_COMMANDS.map(({ name }) => name);

/** The agent's commands that only look when given no arguments, and so need not wait for a turn to end. */
const LOOKING = new Set(["cost", "permissions", "hooks", "skills", "agents", "mcp", "sandbox", "doctor", "compaction"]);

function named<Command extends CommandSummary>(commands: Command[], name: string): Command | undefined {
  return commands.find((one) => one.name === name) ?? commands.find((one) => one.aliases?.includes(name));
}

export function allCommands(agent: Agent): CommandSummary[] {
  const commands = [...SCREEN_COMMANDS, ...agent.commands()];
  return [...Map.groupBy(commands, ({ name }) => name).values()].flatMap((same) => same.slice(0, 1));
}

/** How to run this command now. Undefined if it takes a turn like any prompt. */
export function immediateCommand(
  app: App,
  { name, args }: { name: string; args: string },
): (() => Promise<void>) | undefined {
  const { agent } = app;
  // Among all, so that a screen command's second name does not hide a skill of that name.
  const command = named([...SCREEN_COMMANDS, ...agent.commands()], name);
  if (!command) return undefined;
  if ("load" in command) {
    if (command.defers && args) return undefined;
    return async () => {
      if (command.idleOnly && agent.busy)
        throw new UserError(`/${command.name} cannot run during a turn. Press Esc first.`);
      await (await command.load()).run(app, args);
    };
  }
  if (!agent.busy || args || !LOOKING.has(command.name)) return undefined;
  return async () => {
    const output = await command.run("", { agent, session: agent.session, signal: new AbortController().signal });
    if ("text" in output) app.say(output.text);
  };
}
