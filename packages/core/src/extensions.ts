import type { HookSource } from "./hooks.ts";
import type { Effort } from "./model.ts";
import type { PermissionMode } from "./permissions.ts";

export interface PluginOrigin {
  /** `name@marketplace`. */
  id: string;
  name: string;
  root: string;
  version?: string;
  /** `CLAUDE_PLUGIN_ROOT` and its kin, to export to the plugin's processes. */
  env: Record<string, string>;
}

/** An MCP or language server as a plugin declares it: the plugin's variables are expanded, nothing is validated. */
export interface PluginServer {
  name: string;
  config: unknown;
  plugin: PluginOrigin;
}

export interface AgentDefinition {
  name: string;
  description: string;
  /** Its file, or `built-in`. */
  source: string;
  /** The whole system prompt, read when it is needed. */
  prompt(): string;
  /** Rules or names. Undefined means all of the parent's. */
  tools?: string[];
  disallowedTools?: string[];
  model?: string;
  effort?: Effort;
  permissionMode?: PermissionMode;
  skills?: string[];
  hooks?: unknown;
  mcpServers?: unknown;
  maxTurns?: number;
  background?: boolean;
  isolation?: "worktree";
  omitClaudeMd?: boolean;
  color?: string;
}

/** What plugins and `.claude` folders bring to the other packages. */
export interface Extensions {
  readonly plugins: readonly PluginOrigin[];
  readonly hooks: readonly HookSource[];
  readonly mcpServers: readonly PluginServer[];
  readonly languageServers: readonly PluginServer[];
  readonly outputStyles: readonly { path: string; plugin: PluginOrigin }[];
  readonly binDirectories: readonly string[];
  agents(): readonly AgentDefinition[];
}
