import { abortable, type JsonObject, lazy, type PluginServer } from "@rein/core";
import type { Status } from "@rein/mcp/connection";
import type { Bridge } from "@rein/mcp/services";
import { findServers } from "@rein/mcp/sources";
import type { Command, Feature } from "../feature.ts";
import type { McpHub } from "../mcp/hub.ts";
import type { Runtime } from "../runtime.ts";

export interface McpServerStatus {
  name: string;
  status: Status;
  scope: string;
  error?: string;
  serverInfo?: { name: string; version: string };
  /** By the server's own names. */
  tools?: { name: string; description?: string; annotations?: JsonObject }[];
}

export interface McpFeature extends Feature {
  status(): McpServerStatus[];
  /** Connects what has not been tried, and resolves when every server has connected or failed. */
  ready(): Promise<void>;
  /** No request will follow, so start-up need not wait for the servers any longer. */
  stopWaiting(): void;
  /**
   * Adds servers in the `.mcp.json` format, replacing any of the same name, and starts to connect them. Gives the
   * reason for each that cannot start. An in-process server is `{ type: "sdk" }`.
   */
  addServers(configs: JsonObject): { added: string[]; errors: Record<string, string> };
  removeServer(name: string): Promise<void>;
  /** Throws UserError if the server does not come back. */
  reconnect(name: string): Promise<void>;
  /** For this run only. */
  toggle(name: string, enabled: boolean): Promise<void>;
  /** The way to in-process servers. Set it before `Agent.start`. */
  bridge?: Bridge;
  /** Takes a JSON-RPC message that an in-process server sent of its own accord. */
  receive(server: string, message: unknown): void;
  /** All the rest, loaded on first use. */
  hub(): McpHub;
}

export function mcpFeature(runtime: Runtime): McpFeature {
  const { config, options } = runtime;
  const unneeded = Promise.withResolvers<void>();
  let loaded: McpHub | undefined;
  let plugins: readonly PluginServer[] | undefined;

  const warn = (text: string): void => runtime.warn(text);
  const readPlugins = (): readonly PluginServer[] => {
    plugins = runtime.extensions.mcpServers;
    return plugins;
  };
  const configured = lazy(() => findServers(config, options, readPlugins, warn));
  const hub = (): McpHub => {
    const { McpHub } = require("../mcp/hub.ts") as typeof import("../mcp/hub.ts");
    loaded ??= new McpHub(runtime, configured());
    return loaded;
  };
  /** A run without servers loads nothing. */
  const active = (): McpHub | undefined => loaded ?? (configured().length > 0 ? hub() : undefined);

  const command: Command = {
    name: "mcp",
    description: "Show and manage MCP servers",
    argumentHint: "[reconnect|enable|disable|login|logout <server>]",
    run: async (args, context) => (await import("../mcp/command.ts")).runMcpCommand(hub(), args, context),
  };

  return {
    hub,
    status: () => active()?.status() ?? [],
    ready: async () => active()?.ready(),
    stopWaiting: unneeded.resolve,
    addServers: (configs) => hub().addServers(configs),
    removeServer: (name) => hub().remove(name),
    reconnect: (name) => hub().reconnect(name),
    toggle: (name, enabled) => hub().toggle(name, enabled),
    receive: (server, message) => hub().find(server).receive(message),

    tools: (session) => loaded?.offers.toolsOf(session) ?? [],
    commands: () => [command, ...(loaded?.promptCommands() ?? [])],

    sessionStarted(session) {
      const definition = runtime.subagents.definitionOf(session);
      if (definition?.mcpServers) hub().addFor(session, definition);
      if (session.subagent) return;
      const ready = active()?.ready();
      if (options.entrypoint === "print" && ready) return Promise.race([ready, unneeded.promise]);
    },

    async beforePrompt(prompt, session, signal) {
      // The list is another after the plugins are reloaded.
      if (plugins && plugins !== runtime.extensions.mcpServers)
        hub().followPlugins(findServers(config, {}, readPlugins, warn));
      if (!loaded) return;
      if (options.entrypoint !== "terminal") await abortable(loaded.ready(), signal);
      await loaded.beforePrompt(prompt, session, signal);
    },

    beforeRequest: (session) => loaded?.offers.announce(session),
    afterCompaction: (session) => loaded?.offers.review(session),
    sessionEnded: (session) => loaded?.removeFor(session),
    close: () => loaded?.close(),
  };
}
