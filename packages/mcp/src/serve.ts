import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, type CallToolResult, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { type ContentBlock, type JsonObject, type ToolDefinition, type ToolResultBlock, toBlocks } from "@rein/core";

export interface Served {
  version: string;
  tools(): (ToolDefinition & { readOnly: boolean })[];
  call(name: string, input: JsonObject, signal: AbortSignal): Promise<ToolResultBlock>;
}

/** Offers tools over standard input and output, until the input ends and every call is answered. */
export async function serveTools({ version, tools, call }: Served): Promise<void> {
  const server = new Server({ name: "rein", version }, { capabilities: { tools: {} } });
  // One at a time, because the tools share a shell and a record of the files that were read.
  let queue: Promise<unknown> = Promise.resolve();
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools().map(({ name, description, input_schema, readOnly }) => ({
      name,
      description,
      inputSchema: { ...input_schema, type: "object" as const },
      annotations: { readOnlyHint: readOnly },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const running = queue.then(() => call(params.name, params.arguments ?? {}, signal));
    queue = running.catch(() => {});
    const { content, is_error: isError } = await running;
    return { content: toBlocks(content).map(toServerBlock), isError };
  });
  const ended = new Promise((resolve) => process.stdin.once("end", resolve));
  await server.connect(new StdioServerTransport());
  await ended;
  await Bun.sleep(0);
  await queue;
  await Bun.sleep(0);
  await new Promise((resolve) => process.stdout.write("", resolve));
}

function toServerBlock(block: ContentBlock): CallToolResult["content"][number] {
  if (block.type === "text") return { type: "text", text: block.text };
  const { data, media_type: mimeType } = block.source;
  if (block.type === "image") return { type: "image", data, mimeType };
  return { type: "resource", resource: { uri: "rein:document", mimeType, blob: data } };
}
