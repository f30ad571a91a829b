// An MCP server whose one tool permits a call unless its input holds the word in $FORBIDDEN.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

const server = new McpServer({ name: "gate", version: "1.0.0" });
const inputSchema = { tool_name: z.string(), input: z.record(z.string(), z.unknown()) };
server.registerTool("approve", { description: "Judges a call", inputSchema }, ({ tool_name, input }) => {
  const forbidden = JSON.stringify(input).includes(String(process.env.FORBIDDEN));
  const answer = forbidden ? { behavior: "deny", message: `No such ${tool_name}.` } : { behavior: "allow" };
  return { content: [{ type: "text", text: JSON.stringify(answer) }] };
});
await server.connect(new StdioServerTransport());
