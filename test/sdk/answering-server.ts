// An MCP server whose `approve` permits a call unless its input holds $FORBIDDEN, and whose `ask` has a question.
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
server.registerTool("ask", { description: "Asks for a name" }, async () => {
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } } as const;
  const answer = await server.server.elicitInput({ message: "Who?", requestedSchema });
  return { content: [{ type: "text", text: JSON.stringify(answer) }] };
});
await server.connect(new StdioServerTransport());
