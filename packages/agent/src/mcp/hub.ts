import {
  type AgentDefinition,
  abortable,
  type JsonObject,
  lineage,
  mapText,
  mcpToolName,
  messageOf,
  type Session,
  safeName,
  textOf,
  toBlocks,
  UserError,
} from "@rein/core";
import { Connection } from "@rein/mcp/connection";
import { argumentHint, expandPrompt } from "@rein/mcp/prompt-commands";
import { findMentions, READ_RESOURCE } from "@rein/mcp/resources";
import type { ConnectionServices, ContentServices } from "@rein/mcp/services";
import { entriesOf, type ServerEntry } from "@rein/mcp/sources";
import { isInside, isTrustedFile } from "@rein/settings";
import { ServerProcesses } from "@rein/tools/server-processes";
import { version } from "../../../../package.json";
import type { Conversation } from "../conversation.ts";
import type { Command, Prompt } from "../feature.ts";
import type { McpFeature, McpServerStatus } from "../features/mcp.ts";
import type { Runtime } from "../runtime.ts";
import { callTool } from "../tool-call.ts";
import { Offers } from "./offers.ts";
import { contentServices, elicit } from "./services.ts";

/** The run's MCP servers. */
export class McpHub {
  readonly offers: Offers;
  readonly content: ContentServices;
  /** The conversation that answers for servers when none has started, as under `rein mcp call`. */
  standIn?: Session;
  servers: Connection[] = [];

  /** Servers that an agent's definition brings, which only its conversation sees. */
  private readonly owners = new Map<Connection, Session>();
  private readonly processes: ServerProcesses;
  private readonly services: ConnectionServices;
  private readonly introduced = new WeakSet<Connection>();
  private toldRoots?: string;

  constructor(
    readonly runtime: Runtime,
    entries: ServerEntry[],
  ) {
    const { config } = runtime;
    const session = (): Session | undefined => runtime.main ?? this.standIn;
    this.processes = new ServerProcesses(config);
    this.content = contentServices(runtime);
    this.offers = new Offers(this);
    this.services = {
      config,
      version,
      get bridge() {
        return runtime.mcp.bridge;
      },
      spawn: (command, env) => this.processes.spawn(command, env),
      roots: () => [config.cwd, ...(session()?.directories ?? [])],
      elicit: (request, signal) => elicit(runtime, session(), request, signal),
      warn: (text) => runtime.main && runtime.warn(runtime.secrets.mask(text)),
      changed: () => this.changed(),
    };
    for (const entry of entries) this.add(entry);
  }

  find(name: string): Connection {
    const found = this.servers.find((server) => server.name === name);
    if (found) return found;
    const names = this.servers.map((server) => server.name).join(", ");
    const advice = names ? `The servers are: ${names}.` : "Add one with `rein mcp add`.";
    throw new UserError(`There is no MCP server named ${name}. ${advice}`);
  }

  serversOf(session: Session): Connection[] {
    const viewers = lineage(session);
    const visible = this.servers.filter((server) => viewers.includes(this.owners.get(server) ?? session));
    return [...new Map(visible.map((server) => [server.name, server])).values()];
  }

  status(): McpServerStatus[] {
    return this.servers.map(({ name, status, entry, error, client, tools }) => ({
      name,
      status,
      scope: entry.scope,
      error: error && this.runtime.secrets.mask(error),
      serverInfo: client?.getServerVersion(),
      tools:
        status === "connected"
          ? tools.map(({ name, description, annotations }) => {
              return { name, description: description ?? undefined, annotations: annotations ?? undefined };
            })
          : undefined,
    }));
  }

  async ready(which: (server: Connection) => boolean = () => true): Promise<void> {
    const chosen = this.servers.filter(which);
    for (const server of chosen) this.introduce(server);
    await Promise.all(chosen.map((server) => server.connect()));
  }

  addServers(configs: JsonObject): ReturnType<McpFeature["addServers"]> {
    const added: string[] = [];
    const errors: Record<string, string> = {};
    for (const entry of entriesOf(configs, "dynamic", "the client's request")) {
      const known = this.servers.find(({ name }) => name === entry.name);
      if (known?.entry.scope === "managed") {
        errors[entry.name] = "A managed server has this name. Choose another.";
        continue;
      }
      const same = known?.server && Bun.deepEquals(known.entry.written, entry.written);
      if (known && !same) void this.remove(known.name);
      const server = same ? known : this.add(entry);
      if (server.server) added.push(server.name);
      else errors[server.name] = server.error ?? "";
    }
    if (this.runtime.main) void this.ready();
    return { added, errors };
  }

  /** Starts and ends the plugins' servers to match `entries`. Those that did not change go on running. */
  followPlugins(entries: ServerEntry[]): void {
    const wanted = entries.filter(({ scope }) => scope === "plugin");
    const isWanted = ({ entry }: Connection): boolean =>
      wanted.some(({ name, written }) => name === entry.name && Bun.deepEquals(written, entry.written));
    void this.drop(this.servers.filter((server) => server.entry.scope === "plugin" && !isWanted(server)));
    for (const entry of wanted) if (!this.servers.some(({ name }) => name === entry.name)) this.add(entry);
    void this.ready();
  }

  /** A definition lists its servers, each either inline or as the name of one that is configured elsewhere. */
  addFor(session: Session, { mcpServers, source }: AgentDefinition): void {
    const { config, options } = this.runtime;
    const inProject = isInside(source, config.projectRoot) && !isInside(source, config.paths.claudeDir);
    const refusal =
      inProject && !isTrustedFile(config, source) ? `${source} is not trusted. Run \`rein trust\`.` : undefined;
    if (options.strictMcpConfig && source.startsWith("/")) return;
    for (const entry of [mcpServers].flat().flatMap((inline) => entriesOf(inline, "dynamic", source)))
      this.owners.set(this.add({ ...entry, refusal }), session);
  }

  async removeFor(session: Session): Promise<void> {
    await this.drop(this.servers.filter((server) => this.owners.get(server) === session));
  }

  async remove(name: string): Promise<void> {
    await this.drop([this.find(name)]);
  }

  async reconnect(name: string): Promise<void> {
    const server = this.find(name);
    if (server.status !== "disabled") await server.reconnect();
    if (server.status !== "connected") throw new UserError(server.describeFailure());
  }

  async toggle(name: string, enabled: boolean): Promise<void> {
    const server = this.find(name);
    if (!enabled) return server.disable();
    if (!server.server) throw new UserError(server.describeFailure());
    if (server.status === "disabled") await server.reconnect();
  }

  promptCommands(): Command[] {
    const { secrets } = this.runtime;
    return this.servers.flatMap((server) =>
      server.prompts.map((prompt) => ({
        name: mcpToolName(server.name, prompt.name),
        description: prompt.description ?? prompt.title ?? `A prompt of ${server.name}`,
        argumentHint: argumentHint(prompt) || undefined,
        run: async (args, context) => {
          const content = await expandPrompt(server, prompt, args, context, this.content);
          return { prompt: mapText(content, (text) => secrets.mask(text)) };
        },
      })),
    );
  }

  async beforePrompt(prompt: Prompt, session: Session, signal: AbortSignal): Promise<void> {
    // A subagent's own servers are what it came for.
    if (session.subagent)
      return abortable(
        this.ready((server) => this.owners.get(server) === session),
        signal,
      );
    this.offers.review(session);
    const roots = this.services.roots().join("\0");
    if (roots !== (this.toldRoots ?? roots))
      for (const { client } of this.servers) client?.sendRootsListChanged().catch(() => {});
    this.toldRoots = roots;

    if (prompt.verbatim) return;
    const names = this.serversOf(session).map(({ name }) => name);
    for (const input of findMentions(textOf(prompt.content), names)) {
      const use = { type: "tool_use", id: crypto.randomUUID(), name: READ_RESOURCE, input } as const;
      const { result } = await callTool(use, { session: session as Conversation, signal });
      const label = `@${input.server}:${input.uri}`;
      const text = textOf(result.content);
      if (result.is_error) this.runtime.warn(`Could not attach ${label}. ${text}`);
      const media = toBlocks(result.content).filter((block) => block.type !== "text");
      const heading = result.is_error ? `${label} could not be read:` : `The user attached ${label}:`;
      session.remind({ kind: "mcp-resource", role: "user", text: `${heading}\n${text}`, media });
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.disable()));
    await this.processes.close();
  }

  private add(entry: ServerEntry): Connection {
    const twin = this.servers.find(({ name }) => name !== entry.name && safeName(name) === safeName(entry.name));
    const refusal = entry.refusal ?? (twin && `Its tools would have the names of ${twin.name}'s. Rename one of them.`);
    const server = new Connection({ ...entry, refusal }, this.services);
    this.servers.push(server);
    this.changed();
    return server;
  }

  /** Tells the person, once, what is wrong with an entry. */
  private introduce(server: Connection): void {
    if (this.introduced.has(server)) return;
    this.introduced.add(server);
    if (server.entry.off) return;
    if (!server.server) this.services.warn(server.describeFailure());
    else for (const text of server.warnings) this.services.warn(`MCP server ${server.name}: ${text}`);
  }

  private async drop(leaving: Connection[]): Promise<void> {
    this.servers = this.servers.filter((server) => !leaving.includes(server));
    for (const server of leaving) this.owners.delete(server);
    await Promise.all(leaving.map((server) => server.disable().catch((error) => this.runtime.warn(messageOf(error)))));
  }

  private changed(): void {
    this.offers.revision++;
    this.runtime.main?.emit({ type: "changed" });
  }
}
