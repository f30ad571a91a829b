import { type JsonObject, messageOf, parseShallowJson } from "@rein/core";
import { readTextFile } from "./files.ts";
import { isJsonObject } from "./json.ts";

/** The parts of `~/.claude.json` that rein uses. Callers validate the values that they take. */
export interface ClaudeState {
  mcpServers: JsonObject;
  /** By absolute directory. */
  projects: Record<string, ClaudeProjectState | undefined>;
}

export interface ClaudeProjectState {
  hasTrustDialogAccepted?: unknown;
  mcpServers?: unknown;
  disabledMcpServers?: unknown;
  enabledMcpjsonServers?: unknown;
  disabledMcpjsonServers?: unknown;
}

const PROJECT_KEYS = [
  "hasTrustDialogAccepted",
  "mcpServers",
  "disabledMcpServers",
  "enabledMcpjsonServers",
  "disabledMcpjsonServers",
] as const;
const MAX_BYTES = 256 * 1024 * 1024;

/** Keeps only the keys above, so Claude Code's sign-in and history never get past this function. */
export function readClaudeState(path: string, warn: (message: string) => void): ClaudeState {
  let state: JsonObject = {};
  try {
    state = objectOrEmpty(parseShallowJson(readTextFile(path, MAX_BYTES) || "{}"));
  } catch (error) {
    const cause = error instanceof SyntaxError ? "It is not valid JSON." : messageOf(error);
    warn(`Skipped the MCP servers and trusted folders in ${path}. ${cause}`);
  }
  const projects = Object.entries(objectOrEmpty(state.projects)).map(([directory, project]) => [
    directory,
    Object.fromEntries(PROJECT_KEYS.map((key) => [key, objectOrEmpty(project)[key]])),
  ]);
  return { mcpServers: objectOrEmpty(state.mcpServers), projects: Object.fromEntries(projects) };
}

function objectOrEmpty(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}
