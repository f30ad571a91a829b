import { call, say, type World } from "../support/index.ts";

/** What a healthy server with one tool, `work`, answers. */
export function healthyAnswer({ id, method, params }) {
  const serverInfo = { name: "remote", version: "1" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools: [{ name: "work", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "worked" }] },
  }[method];
  return { jsonrpc: "2.0", id, result: result ?? {} };
}

/** Has the model call `work` twice on the server at `url`, and gives the two results. */
export async function workTwice(world: World, url: string, options = {}) {
  world.write({ "~/.claude.json": { mcpServers: { remote: { type: "http", url } } } });
  const script = [call("mcp__remote__work"), call("mcp__remote__work"), say("done")];
  const { model } = await world.ask("go", script, { args: ["--allowedTools", "mcp__remote"], ...options });
  return model.results().map(({ text }) => text);
}
