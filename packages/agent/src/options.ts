import type { Effort, JsonObject, PermissionAnswer, PermissionQuestion, Thinking } from "@rein/core";

/** What the command line, or a client, asks of one run. */
export interface AgentOptions {
  entrypoint: "terminal" | "print" | "acp";
  model?: string;
  fallbackModels?: string[];
  effort?: Effort;
  thinking?: Thinking;
  betas?: string[];
  profile?: string;
  dumpRequests?: string;

  /** Replaces the system prompt, even when empty. */
  systemPrompt?: string;
  appendSystemPrompt?: string;
  /** The built-in tools to offer. Undefined means all. */
  tools?: string[];
  jsonSchema?: JsonObject;

  /** As it was typed, so `manual` and `auto` too. */
  permissionMode?: string;
  allowBypass?: boolean;
  allowedTools?: string[];
  disallowedTools?: string[];
  addDirectories?: string[];
  sandbox?: boolean;

  maxTurns?: number;
  maxBudgetUsd?: number;
  taskBudget?: number;

  continue?: boolean;
  resume?: string;
  forkSession?: boolean;
  sessionId?: string;
  name?: string;
  persist: boolean;

  /** Paths or inline JSON. */
  mcpConfigs?: string[];
  strictMcpConfig?: boolean;
  pluginDirectories?: string[];
  /** Inline agent definitions, not yet validated. */
  agents?: JsonObject;
  /** The agent definition that the main conversation runs as. */
  agent?: string;
  /** Fires the Setup hooks, with this trigger. */
  setup?: "init" | "maintenance";
  /** The only skills that the model is offered. Undefined means all. */
  skills?: string[];
  disableSlashCommands?: boolean;
  /** The commands that the screen answers itself, so that the doctor can name the skills that they hide. */
  screenCommands?: string[];
}

export interface Elicitation {
  server: string;
  message: string;
  mode?: "form" | "url";
  url?: string;
  requestedSchema?: JsonObject;
}

export interface ElicitationAnswer {
  action: "accept" | "decline" | "cancel";
  content?: JsonObject;
}

/** The questions that a front end can answer. Several may be open at once; an abort withdraws one. */
export interface Host {
  requestPermission?(question: PermissionQuestion, signal: AbortSignal): Promise<PermissionAnswer>;
  elicit?(question: Elicitation, signal: AbortSignal): Promise<ElicitationAnswer>;
}
