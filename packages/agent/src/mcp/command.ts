import { abortable, plural, UserError } from "@rein/core";
import type { Connection } from "@rein/mcp/connection";
import { saveEnabled } from "@rein/mcp/store";
import type { CommandContext } from "../feature.ts";
import type { McpHub } from "./hub.ts";

/** A server's state in one line, and under it whatever is wrong. */
export function describeConnection(hub: McpHub, server: Connection): string {
  const { name, status, entry, prompts, error, warnings } = server;
  const counts = [plural(hub.offers.toolsOfServer(server).length, "tool"), plural(prompts.length, "prompt")];
  const heading = `${name} (${entry.scope}): ${[status, ...(status === "connected" ? counts : [])].join(", ")}`;
  return hub.runtime.secrets.mask([heading, ...(error ? [error] : []), ...warnings].join("\n  "));
}

export function describeConnections(hub: McpHub): string {
  const lines = hub.servers.map((server) => describeConnection(hub, server));
  return lines.join("\n") || "There are no MCP servers. Add one with `rein mcp add`.";
}

export async function runMcpCommand(
  hub: McpHub,
  args: string,
  { session, signal }: CommandContext,
): Promise<{ text: string }> {
  if (!args) return { text: describeConnections(hub) };
  const { config } = hub.runtime;
  const [, action, name] = /^(reconnect|enable|disable|login|logout)\s+(.+)$/.exec(args) ?? [];
  if (!name) throw new UserError("Use /mcp alone, or with reconnect, enable, disable, login or logout and a server.");
  const server = hub.find(name);

  if (action === "reconnect") await abortable(hub.reconnect(name), signal);
  else if (action === "login") {
    const { login } = await import("@rein/mcp/login");
    const show = (url: string): void => session.emit({ type: "notice", level: "info", text: `Sign in at ${url}` });
    await login(server, config, { show, openBrowser: true, signal });
  } else if (action === "logout") {
    await (await import("@rein/mcp/login")).logout(server, config);
    if (server.status !== "disabled") await abortable(server.reconnect(), signal);
  } else {
    await saveEnabled(config, name, action === "enable");
    await abortable(hub.toggle(name, action === "enable"), signal);
  }
  return { text: describeConnection(hub, server) };
}
