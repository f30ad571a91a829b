import { EFFORTS, type Effort, type JsonObject, messageOf, PERMISSION_MODES, parseShallowJson } from "@rein/core";
import { isJsonObject } from "@rein/settings";
import { type Command, InvalidArgumentError, Option } from "commander";
import { addConfigFlags } from "./config-flags.ts";
import { addForeignFlags } from "./foreign-flags.ts";
import type { RuleFlags } from "./rule-flags.ts";

export interface RunFlags extends RuleFlags {
  print?: boolean;
  outputFormat?: "text" | "json" | "stream-json";
  inputFormat?: "text" | "stream-json";
  verbose?: boolean;
  includePartialMessages?: boolean;
  includeHookEvents?: boolean;
  forwardSubagentText?: boolean;
  replayUserMessages?: boolean;
  jsonSchema?: JsonObject;
  maxTurns?: number;
  maxBudgetUsd?: number;
  taskBudget?: number;
  model?: string;
  fallbackModel?: string;
  effort?: Effort;
  thinking?: "adaptive" | "disabled";
  maxThinkingTokens?: number;
  betas?: string[];
  profile?: string;
  dumpRequests?: string;
  systemPrompt?: string;
  systemPromptFile?: string;
  appendSystemPrompt?: string;
  appendSystemPromptFile?: string;
  tools?: string[];
  dangerouslySkipPermissions?: boolean;
  allowDangerouslySkipPermissions?: boolean;
  permissionPromptTool?: string;
  permissionPrompts?: "host" | "none";
  sandbox?: boolean;
  continue?: boolean;
  /** True when no id was given. */
  resume?: string | true;
  resumeSessionAt?: string;
  forkSession?: boolean;
  sessionId?: string;
  sessionPersistence: boolean;
  name?: string;
  worktree?: string | true;
  mcpConfig?: string[];
  strictMcpConfig?: boolean;
  pluginDir?: string[];
  agents?: JsonObject;
  agent?: string;
  /** Has no flag: it comes in a client's `initialize`. */
  skills?: string[];
  disableSlashCommands?: boolean;
  init?: boolean;
  initOnly?: boolean;
  maintenance?: boolean;
}

export function addRunFlags(program: Command): void {
  program
    .optionsGroup("Print mode:")
    .option("-p, --print", "answer the prompt, from the argument or standard input, and exit")
    .addOption(choice("--output-format <format>", "how to print", ["text", "json", "stream-json"]))
    .addOption(choice("--input-format <format>", "how to read standard input", ["text", "stream-json"]))
    .option("--verbose", "show each step")
    .option("--include-partial-messages", "add the model's stream events to stream-json")
    .option("--include-hook-events", "add each hook's start and result to stream-json")
    .option("--forward-subagent-text", "add subagents' text and thinking to stream-json")
    .option("--replay-user-messages", "echo each stream-json prompt when it is taken up")
    .option("--json-schema <json>", "make the answer a value that fits this JSON Schema", jsonObject)
    .option("--max-turns <count>", "stop after this many rounds of tool calls", count)
    .option("--max-budget-usd <amount>", "stop once this much has been spent", amount)
    .option("--permission-prompt-tool <name>", "an MCP tool that answers permission questions, or stdio")
    .addOption(choice("--permission-prompts <who>", "none denies whatever needs a question", ["host", "none"]))
    .option("--init-only", "run the Setup and SessionStart hooks, and exit")

    .optionsGroup("Conversations:")
    .addOption(new Option("-c, --continue", "go on with the latest conversation here").conflicts("resume"))
    .option("-r, --resume [id-or-name]", "go on with that conversation, or pick one")
    .option("--resume-session-at <uuid>", "in print mode, go on from that message and leave out the later ones")
    .option("--fork-session", "go on in a copy, under a new id")
    .option("--session-id <uuid>", "the new conversation's id", uuid)
    .option("--no-session-persistence", "keep no transcript")
    .option("-n, --name <title>", "name the conversation")
    .option("-w, --worktree [name]", "work in a new git worktree");
  addAgentFlags(program);
  addForeignFlags(program, process.argv);
}

/** The flags that shape an agent, whichever front end drives it. */
export function addAgentFlags(program: Command): void {
  program
    .optionsGroup("Model:")
    .option("--model <name>", "an alias (opus, sonnet, haiku, fable), an id, or provider/name")
    .option("--fallback-model <list>", "models to try in order when it is overloaded")
    .addOption(choice("--effort <level>", "how hard the model thinks", EFFORTS))
    .addOption(choice("--thinking <mode>", "whether the model thinks", ["adaptive", "disabled"]))
    .option("--max-thinking-tokens <count>", "a fixed thinking budget; 0 turns thinking off", wholeNumber)
    .option("--task-budget <tokens>", "the tokens that the model is told it has for the task", count)
    .option("--betas <names...>", "beta features to ask the API for")
    .option("--profile <name>", "credentials saved by `rein auth login`")
    .option("--dump-requests <directory>", "write each request there, without credentials")
    .addOption(new Option("--system-prompt <text>", "replace the system prompt").conflicts("systemPromptFile"))
    .option("--system-prompt-file <path>", "the same, from a file")
    .option("--append-system-prompt <text>", "add to the system prompt")
    .option("--append-system-prompt-file <path>", "the same, from a file")

    .optionsGroup("Tools and permissions:")
    .option("--tools <names...>", 'the built-in tools to offer: a list, "default" or ""')
    .addOption(choice("--permission-mode <mode>", "what runs unasked", [...PERMISSION_MODES, "manual", "auto"]))
    .option("--allowedTools, --allowed-tools <rules...>", 'calls that run unasked, such as "Bash(git log *)"')
    .option("--disallowedTools, --disallowed-tools <rules...>", "calls that never run")
    .option("--dangerously-skip-permissions", "start in bypassPermissions")
    .option("--allow-dangerously-skip-permissions", "let bypassPermissions be selected later")
    .option("--add-dir <directories...>", "more working directories")
    .option("--sandbox", "confine shell commands")

    .optionsGroup("Configuration:")
    .option("--mcp-config <file-or-json...>", "more MCP servers")
    .option("--strict-mcp-config", "use no other MCP servers")
    .option("--plugin-dir <directory>", "load a plugin from there; may be repeated", collect)
    .option("--agents <json>", "define subagents", jsonObject)
    .option("--agent <name>", "run the main conversation as this agent")
    .option("--init", "run the Setup hooks first")
    .option("--maintenance", "run the Setup hooks first, with the trigger maintenance")
    .option("--disable-slash-commands", "treat a leading / as text, and offer no skills");
  addConfigFlags(program);
}

function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It takes a whole number.");
  return Number(value);
}

function count(value: string): number {
  if (!/^0*[1-9]\d*$/.test(value)) throw new InvalidArgumentError("It takes a whole number above 0.");
  return Number(value);
}

function amount(value: string): number {
  if (!(Number(value) > 0)) throw new InvalidArgumentError("It takes a number above 0, such as 2.50.");
  return Number(value);
}

function uuid(value: string): string {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) throw new InvalidArgumentError("It takes a UUID.");
  return value;
}

export function jsonObject(text: string): JsonObject {
  let value: unknown;
  try {
    value = parseShallowJson(text);
  } catch (error) {
    throw new InvalidArgumentError(`It takes JSON. ${messageOf(error)}.`);
  }
  if (!isJsonObject(value)) throw new InvalidArgumentError("It takes a JSON object.");
  return value;
}
