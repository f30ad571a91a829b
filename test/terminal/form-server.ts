// An MCP server whose tools ask the person to fill in a form or open an address, and return the answer.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: ["order", "pay"].map((name) => ({ name, inputSchema: { type: "object" } })),
}));

server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  if (params.name === "pay") {
    const url = `https://example.com/pay?order=${"7".repeat(100)}`;
    const { action } = await server.elicitInput({ mode: "url", elicitationId: "1", message: "Pay there.", url });
    return { content: [{ type: "text", text: `payment: ${action}` }] };
  }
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
