import * as z from "zod";

export const mcpKeys = {
  enableAllProjectMcpServers: z
    .boolean()
    .optional()
    .describe("Claude Code's trust in a folder covers every server in `.mcp.json`."),
  enabledMcpjsonServers: z
    .array(z.string())
    .optional()
    .describe("The servers of `.mcp.json` that Claude Code's trust in a folder covers."),
  disabledMcpjsonServers: z.array(z.string()).optional().describe("Rejected servers of `.mcp.json`."),
  allowedMcpServers: z.array(z.looseObject({})).optional().describe("The only servers that can run."),
  deniedMcpServers: z.array(z.looseObject({})).optional().describe("Servers that never run."),
  allowManagedMcpServersOnly: z
    .boolean()
    .optional()
    .describe("Managed only: only the managed `allowedMcpServers` counts."),
  managedMcpServers: z.record(z.string(), z.unknown()).optional().describe("Managed only: servers for every session."),
};
