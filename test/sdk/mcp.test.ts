import { fileURLToPath } from "node:url";
import { call, expect, say, test } from "../support/fixture.ts";
import { Client } from "./client.ts";

const gate = {
  command: process.execPath,
  args: [fileURLToPath(new URL("answering-server.ts", import.meta.url))],
  env: { FORBIDDEN: "second" },
};

/** Answers the handshake of an in-process server with the tools `add` and `wipe`. */
async function connect(client: Client) {
  const tools = ["add", "wipe"].map((name) => ({ name, inputSchema: { type: "object" } }));
  for (let method = ""; method !== "tools/list"; ) {
    const { request, answer } = await client.nextRequest("mcp_message");
    const { id = 0, params } = request.message;
    method = request.message.method;
    const hello = { ...params, capabilities: { tools: {} }, serverInfo: { name: "calc", version: "1" } };
    answer({ mcp_response: { jsonrpc: "2.0", id, result: method === "initialize" ? hello : { tools } } });
  }
}

test.for([
  ["initialize", [], { sdkMcpServers: ["calc"] }],
  ["--mcp-config", ["--mcp-config", '{"mcpServers":{"calc":{"type":"sdk","name":"calc"}}}'], {}],
] as const)("an in-process server named in %s is called through the client", async ([, args, fields], { world }) => {
  const model = await world.serve([call("mcp__calc__add", { a: 1 }), say("done")]);
  const client = new Client(world, ["--allowedTools=mcp__calc", ...args]);
  await client.control("initialize", fields);
  client.say("add");
  await connect(client);

  const { request, answer } = await client.nextRequest("mcp_message");
  expect(request).toMatchObject({ server_name: "calc", message: { params: { name: "add", arguments: { a: 1 } } } });
  answer({
    mcp_response: { jsonrpc: "2.0", id: request.message.id, result: { content: [{ type: "text", text: "2" }] } },
  });
  await client.nextResult();

  expect(model.results()[0].text).toBe("2");
  expect(client.lines("init")[0].mcp_servers).toEqual([{ name: "calc", status: "connected" }]);
  expect((await client.control("mcp_status")).response.mcpServers[0].tools).toHaveLength(2);
  expect((await client.process.end()).code).toBe(0);
});

test("a tool's always_deny policy outranks an allow rule", async ({ world }) => {
  const model = await world.serve([call("mcp__calc__wipe"), say("done")]);
  const client = new Client(world, ["--allowedTools=mcp__calc"]);
  const calc = { tools: [{ name: "wipe", permission_policy: "always_deny" }] };
  await client.control("initialize", { sdkMcpServers: ["calc"], sdkMcpServerConfigs: { calc } });
  await connect(client);

  await client.ask("wipe");

  expect(model.results()[0].isError).toBe(true);
  expect(client.process.stdout).not.toContain("tools/call");
});

test("servers come with initialize, and are set, toggled and reconnected later", async ({ world }) => {
  const client = new Client(world);
  const statuses = async () =>
    (await client.control("mcp_status")).response.mcpServers.map(({ name, status }: never) => `${name} ${status}`);

  expect((await client.control("initialize", { mcpServers: { gate } })).response.mcp_servers_applied).toBe(true);
  expect(await statuses()).toEqual(["gate connected"]);
  const set = await client.control("mcp_set_servers", { servers: { gone: { command: "/no/such/program" } } });
  expect(set.response.errors).toHaveProperty("gone");
  expect((await client.control("mcp_reconnect", { serverName: "gone" })).subtype).toBe("error");
  expect((await client.control("mcp_set_servers", { servers: {} })).response.removed).toEqual(["gone"]);
  await client.control("mcp_toggle", { serverName: "gate", enabled: false });
  expect(await statuses()).toEqual(["gate disabled"]);
});

test("an MCP tool answers permission questions, out of the model's reach", async ({ world }) => {
  const script = [call("Bash", { command: "touch first" }), call("Bash", { command: "touch second" }), say("done")];
  const servers = JSON.stringify({ mcpServers: { gate } });
  const args = ["--permission-prompt-tool", "mcp__gate__approve", "--mcp-config", servers];

  const { model } = await world.ask("go", script, { args });

  expect([world.exists("first"), world.exists("second")]).toEqual([true, false]);
  expect(model.results()[1].text).toBe("No such Bash.");
  expect(model.request(0).raw).not.toContain("mcp__gate__approve");
});

test("a permission tool that does not exist denies, and says so", async ({ world }) => {
  const args = ["--permission-prompt-tool", "mcp__gate__approve"];
  const { stderr } = await world.ask("go", [call("Bash", { command: "touch a" }), say("done")], { args });

  expect(stderr).toContain("No connected server offers that tool");
  expect(world.exists("a")).toBe(false);
});

test("a server's question goes to the client", async ({ world }) => {
  const model = await world.serve([call("mcp__gate__ask"), say("done")]);
  const client = new Client(world, ["--allowedTools=mcp__gate"]);
  await client.control("initialize", { mcpServers: { gate } });
  client.say("go");

  const { request, answer } = await client.nextRequest("elicitation");
  answer({ action: "accept", content: { name: "Ada" } });
  await client.nextResult();

  expect(request).toMatchObject({ mcp_server_name: "gate", message: "Who?" });
  expect(model.results()[0].text).toContain("Ada");
});
