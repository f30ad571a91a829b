// An MCP server whose one tool asks the person to fill in a form, and returns the answer.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: "order", inputSchema: { type: "object" } }],
}));

server.setRequestHandler(CallToolRequestSchema, async () => {
  const answer = await server.elicitInput({
    message: "How many?",
    requestedSchema: {
      type: "object",
      properties: { count: { type: "integer", maximum: 9 }, size: { type: "string", enum: ["small", "large"] } },
      required: ["count"],
    },
  });
  return { content: [{ type: "text", text: JSON.stringify(answer) }] };
});

await server.connect(new StdioServerTransport());
