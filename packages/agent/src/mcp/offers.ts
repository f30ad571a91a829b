import { abortable, lazy, mcpToolPrefix, perSession, type Session, type Tool, type ToolDefinition } from "@rein/core";
import type { Connection } from "@rein/mcp/connection";
import { chooseDirect, describeServer, directBudget, instructionsOf, isSearchOff, pinnedTool } from "@rein/mcp/offer";
import { hasResources, READ_RESOURCE, resourceTools } from "@rein/mcp/resources";
import { type ServerTool, serverTools } from "@rein/mcp/server-tools";
import { searchAndCallTools, TOOL_SEARCH } from "@rein/mcp/tool-search";
import type { McpHub } from "./hub.ts";

/** What one conversation's requests hold. It is settled at the first request, so that the prefix never changes. */
interface Offer {
  direct: ToolDefinition[];
  search: boolean;
  resources: boolean;
}

interface State {
  offer?: Offer;
  tools?: { revision: number; list: Tool[] };
  /** The revision that the model has been told of. */
  announced?: number;
}

/** Decides which MCP tools each conversation sees in its requests, and tells the model of the rest. */
export class Offers {
  /** Counts changes to the servers. */
  revision = 0;

  private readonly stateOf = perSession((): State => ({}));
  private readonly adapted = new WeakMap<Connection["tools"], ServerTool[]>();
  private readonly resources = lazy(() => resourceTools((session) => this.readable(session), this.hub.content));
  private readonly doors = lazy(() =>
    searchAndCallTools({
      config: this.hub.runtime.config,
      searchable: async (session, signal) => {
        await abortable(this.hub.ready(), signal);
        return this.hub.serversOf(session).flatMap((server) => this.allowed(server, session));
      },
      onFound: (tools, session) => this.completeInstructions(tools, session),
    }),
  );

  constructor(private readonly hub: McpHub) {}

  toolsOfServer(server: Connection): ServerTool[] {
    const tools = this.adapted.get(server.tools) ?? serverTools(server, this.hub.content);
    this.adapted.set(server.tools, tools);
    return tools;
  }

  toolsOf(session: Session): Tool[] {
    const state = this.stateOf(session);
    if (state.tools?.revision === this.revision) return state.tools.list;
    const servers = this.hub.serversOf(session);
    const { direct, search, resources } = state.offer ?? this.choose(session);
    const live = new Map(servers.flatMap((server) => this.toolsOfServer(server)).map((tool) => [tool.name, tool]));
    const pinned = direct.map((definition) => pinnedTool(definition, live.get(definition.name)));
    for (const { name } of direct) live.delete(name);
    const list = [
      ...(search ? this.doors() : []),
      ...this.resources().map((tool) => ({ ...tool, deferred: !resources })),
      ...pinned,
      ...live.values(),
    ];
    state.tools = { revision: this.revision, list };
    return list;
  }

  /** Has the next request check what the model knows, which a rewind or a summary may have taken. */
  review(session: Session): void {
    this.stateOf(session).announced = undefined;
  }

  announce(session: Session): void {
    const state = this.stateOf(session);
    if (state.announced === this.revision) return;
    state.announced = this.revision;
    for (const [server, news] of this.notices(session)) {
      const key = `mcp:${server.name}`;
      const plain = server.status === "disabled" ? "is switched off" : "has no tools beyond those in your list";
      const text = news || (session.transcript.announced(key) && `MCP server ${server.name} ${plain}.`);
      if (text) session.remind({ kind: "mcp", key, role: "user", text });
    }
  }

  /** What there is to tell the model of each server. */
  notices(session: Session): Map<Connection, string> {
    const { config } = this.hub.runtime;
    const state = this.stateOf(session);
    const servers = this.hub.serversOf(session).filter((server) => this.reachable(server, session));
    if (!state.offer?.search || this.loadsEverything(session)) {
      state.offer = this.choose(session);
      state.tools = undefined;
    }
    const { direct } = state.offer;
    const room = config.limits.mcpNoticesMaxChars / servers.length;
    return new Map(
      servers.map((server) => [server, describeServer(server, this.allowed(server, session), direct, room, config)]),
    );
  }

  /** A notice may have had no room for a server's instructions, and its tools are about to be used. */
  private completeInstructions(found: Tool[], session: Session): void {
    for (const server of this.hub.serversOf(session)) {
      if (!found.some(({ name }) => name.startsWith(mcpToolPrefix(server.name)))) continue;
      const whole = instructionsOf(server, this.hub.runtime.config);
      if (!whole || session.transcript.announced(`mcp:${server.name}`)?.includes(whole)) continue;
      const text = `The instructions of MCP server ${server.name}: ${whole}`;
      session.remind({ kind: "mcp", key: `mcp-instructions:${server.name}`, role: "user", text });
    }
  }

  private choose(session: Session): Offer {
    const { config } = this.hub.runtime;
    const servers = this.hub.serversOf(session).filter(({ server, status }) => server && status !== "disabled");
    const recorded = session.transcript.prefix?.tools ?? [];
    const holds = (name: string): boolean => recorded.some((definition) => definition.name === name);
    const everything = this.loadsEverything(session);
    if (holds(TOOL_SEARCH) && !everything) {
      const direct = recorded.filter(({ name }) =>
        servers.some((server) => name.startsWith(mcpToolPrefix(server.name))),
      );
      return { direct, search: true, resources: holds(READ_RESOURCE) };
    }
    const tools = servers.flatMap((server) => this.allowed(server, session));
    const direct = chooseDirect(tools, everything ? Infinity : directBudget(config, session));
    return {
      direct,
      search: everything ? direct.length < tools.length : servers.length > 0,
      resources: servers.some((server) => server.status !== "connected" || hasResources(server)),
    };
  }

  /** Where search is switched off or denied, the tool list has to follow the servers, whatever that costs. */
  private loadsEverything(session: Session): boolean {
    return isSearchOff(this.hub.runtime.config) || !this.doors().every((tool) => this.permits(tool, session));
  }

  /** The same tests that `availableTools` makes. */
  private permits(tool: Tool, session: Session): boolean {
    const { permissions, subagents } = this.hub.runtime;
    return !permissions.hides(tool.name) && subagents.allows(tool, session);
  }

  private allowed(server: Connection, session: Session): ServerTool[] {
    return this.toolsOfServer(server).filter((tool) => this.permits(tool, session));
  }

  private reachable(server: Connection, session: Session): boolean {
    return server.tools.length === 0 ? !session.subagent : this.allowed(server, session).length > 0;
  }

  /** A rule that denies a whole server denies its resources too. */
  private readable(session: Session): Connection[] {
    const { permissions } = this.hub.runtime;
    return this.hub.serversOf(session).filter(({ name }) => !permissions.hides(`${mcpToolPrefix(name)}resources/read`));
  }
}
