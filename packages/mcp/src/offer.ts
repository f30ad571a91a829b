import { mcpToolPrefix, type Session, type Tool, type ToolDefinition, ToolError, truncate } from "@rein/core";
import type { Config } from "@rein/settings";
import type { Connection } from "./connection.ts";
import { CHARS_PER_TOKEN, renderOutput } from "./content.ts";
import { anyInput, fitsRequests, type ServerTool } from "./server-tools.ts";

const AUTO_PERCENT = 10;
/** The words and tags around one server's names. */
const FRAME_CHARS = 80;
const SHORTEST_USEFUL_INSTRUCTIONS = 100;

export function isSearchOff({ env }: Config): boolean {
  return /^(0|false|no|off)$/i.test(env.ENABLE_TOOL_SEARCH?.trim() ?? "");
}

/** The characters of tool definitions that can go in requests before ToolSearch takes over. */
export function directBudget(config: Config, session: Session): number {
  const setting = config.env.ENABLE_TOOL_SEARCH?.trim();
  if (!setting) return config.limits.mcpDirectToolsMaxChars;
  const auto = /^auto(?::(\d+))?$/.exec(setting);
  return auto ? (session.model.contextWindow * CHARS_PER_TOKEN * Number(auto[1] ?? AUTO_PERCENT)) / 100 : 0;
}

function definitionOf({ name, description, jsonSchema }: ServerTool): ToolDefinition {
  return { name, description, input_schema: jsonSchema };
}

/** The tools to put in requests: all if they are few, and else those that ask to be loaded always. */
export function chooseDirect(tools: readonly ServerTool[], budget: number): ToolDefinition[] {
  const fitting = tools.filter(fitsRequests);
  const size = JSON.stringify(fitting.filter((tool) => !tool.alwaysLoad).map(definitionOf)).length;
  const all = size <= budget;
  return fitting.filter((tool) => all || tool.alwaysLoad).map(definitionOf);
}

/** A tool whose definition stays as it was first sent, while its calls go to whatever the server offers now. */
export function pinnedTool({ name, description, input_schema }: ToolDefinition, live: ServerTool | undefined): Tool {
  const pinned = { name, description, jsonSchema: input_schema, deferred: false };
  if (live) return { ...live, ...pinned };
  return {
    ...pinned,
    input: anyInput(),
    access: () => ({ kind: "internal" }),
    title: () => "",
    run() {
      throw new ToolError(`${name} is not available now: its server is not connected, or no longer offers it.`);
    },
    render: renderOutput,
  };
}

export function instructionsOf({ client }: Connection, { limits }: Config): string {
  return truncate(client?.getInstructions()?.trim() ?? "", limits.mcpDescriptionMaxChars);
}

/** What the model must know of one server beyond its tool list, or nothing. `room` bounds it behind ToolSearch. */
export function describeServer(
  connection: Connection,
  tools: readonly ServerTool[],
  direct: readonly ToolDefinition[],
  room: number,
  config: Config,
): string {
  const { name, status } = connection;
  const prefix = mcpToolPrefix(name);
  const sent = direct.filter((definition) => definition.name.startsWith(prefix));
  if (status === "pending" && tools.length === 0) return `MCP server ${name} is starting.`;
  if (status === "disabled") return sent.length > 0 ? `MCP server ${name} is switched off.` : "";
  if (status !== "connected" && tools.length === 0) return `MCP server ${name} is not connected.`;

  const short = (tool: { name: string }): string => tool.name.slice(prefix.length);
  const unseen = tools.filter((tool) => !sent.some((definition) => Bun.deepEquals(definition, definitionOf(tool))));
  const gone = sent.filter((definition) => !tools.some((tool) => tool.name === definition.name));
  const heading = `${unseen.length} for ToolSearch, named ${prefix}*: `;
  const left = room - FRAME_CHARS - heading.length - name.length;
  const share = sent.length > 0 ? Infinity : Math.floor(left / 2);
  const fits = tools.length > 0 && share >= SHORTEST_USEFUL_INSTRUCTIONS;
  const instructions = fits ? withinBytes(instructionsOf(connection, config), share) : "";
  const lines = [
    unseen.length > 0 && heading + listWithin(unseen.map(short), left - Buffer.byteLength(instructions)),
    gone.length > 0 && `No longer offered: ${gone.map((definition) => definition.name).join(", ")}`,
    instructions && `Its instructions: ${instructions}`,
  ].filter(Boolean);
  return lines.length > 0 ? `Tools of MCP server ${name}. ${lines.join("\n")}` : "";
}

/** In some scripts a character is three bytes, and about as many more tokens. */
function withinBytes(text: string, bytes: number): string {
  return text && truncate(text, Math.floor((bytes * text.length) / Buffer.byteLength(text)));
}

function listWithin(names: string[], room: number): string {
  let used = 0;
  const shown = names.filter((name) => {
    used += name.length + 2;
    return used <= room;
  });
  return [...shown, ...(shown.length < names.length ? ["…"] : [])].join(", ");
}
