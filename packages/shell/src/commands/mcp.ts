import type { Agent } from "@rein/agent/agent";
import { describeConnection, describeConnections } from "@rein/agent/mcp/command";
import type { McpHub } from "@rein/agent/mcp/hub";
import { type JsonObject, mcpToolName, oneLine, printable, UserError } from "@rein/core";
import { callServerTool } from "@rein/mcp/server-tools";
import type { Command } from "commander";
import { addConfigFlags, type ConfigFlags } from "../config-flags.ts";
import { inspectAgent } from "../inspect-agent.ts";
import { complain, writeLine } from "../output.ts";
import { jsonObject } from "../run-flags.ts";
import { registerEditing } from "./mcp-edit.ts";
import { registerServe } from "./mcp-serve.ts";

type Flags = ConfigFlags & { json?: boolean };

export function register(program: Command): void {
  const mcp = program.command("mcp").description("Manage MCP servers, call their tools, or serve rein's own");
  const subcommand = (usage: string, description: string): Command =>
    addConfigFlags(mcp.command(usage)).description(description);

  registerEditing(mcp);
  subcommand("list", "Connect to each server, and show its state")
    .option("--json", "print JSON")
    .action((flags: Flags) =>
      withHub(flags, async (hub) => {
        await hub.ready();
        writeLine(flags.json ? JSON.stringify(hub.status()) : printable(describeConnections(hub)));
      }),
    );
  subcommand("get <name>", "Show one server's state and configuration").action((name: string, flags: Flags) =>
    withHub(flags, (hub) => show(hub, name)),
  );
  subcommand("tools [server]", "List the tools of one server, or of all")
    .option("--json", "print JSON, with schemas")
    .action((name: string | undefined, flags: Flags) => withHub(flags, (hub) => listTools(hub, name, flags)));
  subcommand("call <server> <tool>", "Call a tool, and print its result")
    .argument("[input]", "the arguments, as a JSON object", jsonObject, {})
    .option("--json", "print the whole result as JSON")
    .action((server: string, tool: string, input: JsonObject, flags: Flags) =>
      withHub(flags, (hub) => call(hub, server, tool, input, flags)),
    );
  subcommand("login <name>", "Sign in to a remote server")
    .option("--no-browser", "only print the address to open")
    .action(async (name: string, flags: Flags & { browser: boolean }) => {
      await withHub(flags, (hub) => signIn(hub, name, flags.browser));
      // It may still be reading standard input, for an address that is no longer needed.
      process.exit(0);
    });
  subcommand("logout <name>", "Forget a remote server's tokens").action((name: string, flags: Flags) =>
    withHub(flags, async (hub) => {
      await (await import("@rein/mcp/login")).logout(hub.find(name), hub.runtime.config);
      writeLine(printable(`Signed out of ${name}.`));
    }),
  );
  registerServe(mcp);
}

function withHub(flags: ConfigFlags, use: (hub: McpHub) => Promise<void>): Promise<void> {
  return inspectAgent(flags, ({ runtime, session }: Agent) => {
    const hub = runtime.mcp.hub();
    hub.standIn = session;
    return use(hub);
  });
}

async function show(hub: McpHub, name: string): Promise<void> {
  const server = hub.find(name);
  await server.connect();
  // Values of these are mostly secrets, and this output ends up in bug reports.
  const hideValues = (key: string, value: unknown): unknown =>
    (key === "env" || key === "headers") && value ? Object.keys(value) : value;
  const written = hub.runtime.secrets.mask(JSON.stringify(server.entry.written, hideValues));
  writeLine(printable(`${describeConnection(hub, server)}\n  from ${server.entry.source}\n  ${written}`));
}

async function listTools(hub: McpHub, name: string | undefined, { json }: Flags): Promise<void> {
  const servers = name ? [hub.find(name)] : hub.servers.filter(({ status }) => status !== "disabled");
  await hub.ready((server) => servers.includes(server));
  const tools = servers.flatMap((server) => server.tools.map((tool) => ({ server: server.name, ...tool })));
  if (json) writeLine(JSON.stringify(tools));
  else
    for (const tool of tools)
      writeLine(printable(`${tool.server}\t${tool.name}\t${oneLine(tool.description ?? "", 100)}`));
  const failures = servers.filter(({ status }) => status !== "connected").map((server) => server.describeFailure());
  if (failures.length > 0) throw new UserError(failures.join("\n"));
}

async function call(hub: McpHub, name: string, tool: string, input: JsonObject, { json }: Flags): Promise<void> {
  const server = hub.find(name);
  const fullName = mcpToolName(name, tool);
  if (hub.runtime.permissions.hides(fullName))
    throw new UserError(`A deny rule covers ${fullName}. Remove it from the settings to call this tool.`);
  const result = await callServerTool(server, tool, input, new AbortController().signal, () => {});
  const text = result.content.map((block) => (block.type === "text" ? block.text : JSON.stringify(block))).join("\n");
  if (json) writeLine(JSON.stringify(result));
  else if (!result.isError) writeLine(process.stdout.isTTY ? printable(text) : text);
  if (result.isError) throw new UserError(`${tool} failed: ${text}`);
}

async function signIn(hub: McpHub, name: string, openBrowser: boolean): Promise<void> {
  const { login } = await import("@rein/mcp/login");
  const server = hub.find(name);
  async function pasted(): Promise<string> {
    complain("If the browser is on another machine, paste here the address that it ends at.");
    for await (const line of console) if (line.trim()) return line;
    return new Promise(() => {});
  }
  const show = (url: string): void => writeLine(`Sign in at ${url}`);
  await login(server, hub.runtime.config, { show, openBrowser, pasted: openBrowser ? undefined : pasted });
  if (server.status !== "connected") throw new UserError(server.describeFailure());
  writeLine(printable(`Signed in to ${name}.`));
}
