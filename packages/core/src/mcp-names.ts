// An MCP server's tool is called `mcp__server__tool` in requests, rules and hooks.

/** A name with only the characters that providers accept in a tool's name. */
export function safeName(name: string): string {
  return name.replace(/[^\w-]/g, "_");
}

export function mcpToolPrefix(server: string): string {
  return `mcp__${safeName(server)}__`;
}

export function mcpToolName(server: string, tool: string): string {
  return mcpToolPrefix(server) + safeName(tool);
}

export function isMcpName(name: string): boolean {
  return name.startsWith("mcp__");
}
