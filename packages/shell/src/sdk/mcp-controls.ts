import type { Agent } from "@rein/agent/agent";
import type { McpFeature } from "@rein/agent/features/mcp";
import { type JsonObject, mcpToolName } from "@rein/core";
import * as z from "zod";
import type { Channel } from "./channel.ts";
import { type Control, control } from "./controls.ts";
import { jsonObject, parse } from "./input.ts";

const toolPolicy = z.object({ name: z.string(), permission_policy: z.string().optional() });
const toolPolicies = z.record(z.string(), z.object({ tools: z.array(toolPolicy).optional() }));
const bridgeReply = z.object({ mcp_response: z.unknown().optional() }).nullish();

/** Lets the MCP client reach the servers that live in the client's process. */
export function bridgeServers(mcp: McpFeature, channel: Channel): void {
  // MCP has its own time limits and its own message for cancelling.
  const { signal } = new AbortController();
  mcp.bridge = async (server_name, message) =>
    parse(bridgeReply, await channel.request({ subtype: "mcp_message", server_name, message }, signal))?.mcp_response;
}

/** Adds a client's servers. The policies that it gives their tools become rules, which stay for the run. */
export async function addServers(
  configs: JsonObject,
  { runtime, session }: Agent,
): Promise<ReturnType<McpFeature["addServers"]>> {
  for (const [server, { tools = [] }] of Object.entries(parse(toolPolicies, configs))) {
    for (const { name, permission_policy: policy = "always_allow" } of tools) {
      if (policy === "always_allow") continue;
      const rules = [{ toolName: mcpToolName(server, name) }];
      const behavior = policy === "always_deny" ? "deny" : "ask";
      await runtime.permissions.apply([{ type: "addRules", behavior, rules, destination: "cliArg" }], session);
    }
  }
  return runtime.mcp.addServers(configs);
}

export function mcpControls(agent: Agent, inProcess: readonly string[]): Record<string, Control> {
  const { mcp } = agent.runtime;
  /** The servers that the next `mcp_set_servers` replaces. */
  let replaceable = inProcess;
  return {
    async mcp_status() {
      await mcp.ready();
      return { mcpServers: mcp.status() };
    },

    mcp_message: control({ server_name: z.string(), message: jsonObject }, ({ server_name, message }) =>
      mcp.receive(server_name, message),
    ),

    mcp_reconnect: control({ serverName: z.string() }, ({ serverName }) => mcp.reconnect(serverName)),

    mcp_toggle: control({ serverName: z.string(), enabled: z.boolean() }, ({ serverName, enabled }) =>
      mcp.toggle(serverName, enabled),
    ),

    mcp_set_servers: control({ servers: jsonObject }, async ({ servers }): Promise<JsonObject> => {
      const before = replaceable;
      const removed = before.filter((name) => !Object.hasOwn(servers, name));
      const { added, errors } = await addServers(servers, agent);
      const named = (): ReturnType<McpFeature["status"]> =>
        mcp.status().filter(({ name, scope }) => scope === "dynamic" && Object.hasOwn(servers, name));
      replaceable = named().map(({ name }) => name);
      await Promise.all([...removed.map((name) => mcp.removeServer(name)), mcp.ready()]);
      for (const { name, error } of named()) if (error) errors[name] = error;
      return { added: added.filter((name) => !before.includes(name)), removed, errors };
    }),
  };
}
