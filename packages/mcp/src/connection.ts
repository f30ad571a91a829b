import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { abortable, endsWithin, LONGEST_TIMER_MS, messageOf, oneLine, ToolError } from "@rein/core";
import type { Listed, ListName } from "./client.ts";
import { policyRefusal } from "./policy.ts";
import { expandVariables, parseServerConfig, type ServerConfig } from "./server-config.ts";
import type { ConnectionServices } from "./services.ts";
import type { ServerEntry } from "./sources.ts";
import type { ServerTransport } from "./transports.ts";

export type Status = "connected" | "failed" | "needs-auth" | "pending" | "disabled";

const ERROR_CHARS = 1000;

/** One server through its life: connecting, listing, calling, dropping and coming back. */
export class Connection {
  readonly name: string;
  /** Undefined when the entry is invalid or refused. */
  readonly server?: ServerConfig;
  readonly warnings = new Set<string>();
  status: Status = "pending";
  error?: string;
  /** These outlast a dropped connection, so that the next call can bring the server back. */
  tools: Listed<"tools">[] = [];
  prompts: Listed<"prompts">[] = [];
  client?: Client;

  private readonly env: Record<string, string>;
  private transport?: ServerTransport;
  private attempt?: { done: Promise<void>; abort: AbortController };
  private relisting: Promise<void> = Promise.resolve();
  private relistQueued = false;

  constructor(
    readonly entry: ServerEntry,
    private readonly services: ConnectionServices,
  ) {
    const { config } = services;
    this.name = entry.name;
    this.env = { ...config.env, CLAUDE_PROJECT_DIR: config.cwd, ...entry.plugin?.env };
    try {
      const server = expandVariables(parseServerConfig(entry.written), this.env, (text) => this.warnings.add(text));
      this.error = entry.refusal ?? policyRefusal(config, entry, server);
      if (!this.error) this.server = server;
      if (this.error || entry.off) this.status = "disabled";
    } catch (error) {
      this.status = entry.off ? "disabled" : "failed";
      this.error = `${messageOf(error)} It is declared in ${entry.source}.`;
    }
  }

  /** Connects unless that was already tried. It never rejects: the outcome is in `status`. */
  connect(): Promise<void> {
    if (!this.attempt && this.status === "pending") this.begin(0);
    return this.attempt?.done ?? Promise.resolve();
  }

  async reconnect(): Promise<void> {
    if (this.server) this.begin(0);
    await this.connect();
  }

  /** Resolves once the list changes that the server has announced are in. */
  listed(): Promise<void> {
    return this.relisting;
  }

  async disable(): Promise<void> {
    this.tools = [];
    this.prompts = [];
    this.settle("disabled", this.server ? undefined : this.error);
    await this.hangUp();
  }

  receive(message: unknown): void {
    this.transport?.receive?.(message);
  }

  describeFailure(): string {
    const cause = this.error ?? `Switch it on with /mcp enable ${this.name}.`;
    return `The MCP server ${this.name} is ${this.status === "disabled" ? "disabled" : "not connected"}. ${cause}`;
  }

  /** Makes a request, first bringing the server back if it has dropped. */
  async use<Result>(
    signal: AbortSignal,
    request: (client: Client, options: RequestOptions) => Promise<Result>,
    retries = 1,
  ): Promise<Result> {
    const dropped = this.status === "failed" || this.status === "needs-auth";
    await abortable(dropped ? this.reconnect() : this.connect(), signal);
    const { client, transport } = this;
    if (!client || this.status !== "connected") throw new ToolError(this.describeFailure());
    // The SDK never removes its listener, and would cancel finished requests when the turn is interrupted.
    const own = new AbortController();
    const timeout = Math.min(this.server?.timeout ?? this.services.config.limits.mcpToolTimeoutMs, LONGEST_TIMER_MS);
    try {
      return await abortable(request(client, { signal: own.signal, timeout }), signal);
    } catch (error) {
      if (signal.aborted) own.abort();
      signal.throwIfAborted();
      // The server has forgotten the session, so it did not act, and asking again is safe.
      if (retries > 0 && transport?.sessionId && isUnknownSession(error)) {
        if (this.client === client) this.begin(0);
        return this.use(signal, request, retries - 1);
      }
      throw new ToolError(this.error ? this.describeFailure() : `The MCP server ${this.name}: ${messageOf(error)}`);
    }
  }

  async list<Name extends ListName>(client: Client, name: Name, options: RequestOptions): Promise<Listed<Name>[]> {
    const { listAll } = await import("./client.ts");
    const { mcpListMaxItems: maxItems, mcpStartTimeoutMs: timeout } = this.services.config.limits;
    return listAll(client, name, { ...options, timeout, maxItems, skip: (why) => this.warnings.add(why) });
  }

  private begin(retries: number, cause?: string): void {
    const previous = this.hangUp();
    const abort = new AbortController();
    this.settle("pending", cause);
    this.attempt = { abort, done: previous.then(() => this.keepTrying(retries, abort.signal)) };
  }

  private async keepTrying(retries: number, cancelled: AbortSignal): Promise<void> {
    const { mcpStartTimeoutMs, mcpReconnectDelayMs } = this.services.config.limits;
    for (let tries = 0; !cancelled.aborted; tries++) {
      const timeout = AbortSignal.timeout(mcpStartTimeoutMs);
      const signal = AbortSignal.any([cancelled, timeout]);
      try {
        await abortable(this.open(signal), signal);
        return this.settle("connected");
      } catch (error) {
        if (cancelled.aborted) break;
        const late = `It did not answer within ${mcpStartTimeoutMs} ms. Check it, or raise MCP_TIMEOUT.`;
        const cause = timeout.aborted ? late : (this.transport?.ending ?? messageOf(error));
        void this.release();
        if (this.status === "needs-auth") return;
        if (tries >= retries) return this.settle("failed", cause);
      }
      await abortable(Bun.sleep(mcpReconnectDelayMs * 2 ** tries), cancelled).catch(() => {});
    }
    // Whoever waits for this attempt wants the one that replaced it.
    await this.attempt?.done;
  }

  private async open(signal: AbortSignal): Promise<void> {
    const { name, server, services } = this;
    if (!server) return;
    const { createClient, createTransport } = await import("./client.ts");
    signal.throwIfAborted();
    const transport = await createTransport(name, server, this.env, services, () => {
      if (this.transport === transport)
        this.settle("needs-auth", `Sign in with \`rein mcp login ${name}\`, or /mcp login ${name}.`);
    });
    if (signal.aborted) return transport.close();
    const client = createClient(name, services, () => this.relistQueued || this.relist(client));
    this.transport = transport;
    this.client = client;
    await client.connect(transport, { timeout: services.config.limits.mcpToolTimeoutMs });
    client.onclose = () => this.dropped(client, transport.ending ?? "The connection closed.");
    if ("url" in server) client.onerror = this.checkAlive(client);
    await this.relist(client, true);
  }

  /** Lists are read one after another, so that an older answer never replaces a newer one. */
  private relist(client: Client, mustSucceed = false): Promise<void> {
    this.relistQueued = true;
    const reading = this.relisting.then(async () => {
      this.relistQueued = false;
      const prompts = this.list(client, "prompts", {}).catch((error) => {
        this.warnings.add(`Its prompts could not be listed: ${messageOf(error)}`);
        return [];
      });
      const lists = { tools: await this.list(client, "tools", {}), prompts: await prompts };
      if (this.client !== client) return;
      Object.assign(this, lists);
      this.services.changed();
    });
    this.relisting = reading.catch(() => {});
    return mustSucceed ? reading : this.relisting;
  }

  /** HTTP has no connection to lose: a ping tells a dead server from one bad request. */
  private checkAlive(client: Client): (error: Error) => void {
    let checking = false;
    return (error) => {
      // An SSE stream that reopens is a new session, which was never initialised.
      if ("event" in error) return this.dropped(client, "Its event stream closed.");
      if (checking || isUnknownSession(error)) return;
      checking = true;
      client
        .ping()
        .catch((failure) => failure.name === "McpError" || this.dropped(client, messageOf(failure)))
        .finally(() => {
          checking = false;
        });
    };
  }

  private dropped(client: Client, cause: string): void {
    if (this.client !== client || this.status !== "connected") return;
    const worthRetrying = this.server && "url" in this.server && !this.transport?.ending;
    if (worthRetrying) this.begin(this.services.config.limits.mcpReconnectTries, cause);
    else this.settle("failed", cause);
  }

  private settle(status: Status, error?: string): void {
    const news = status !== this.status;
    this.status = status;
    this.error = error && oneLine(error, ERROR_CHARS);
    if (news && (status === "failed" || status === "needs-auth")) this.services.warn(this.describeFailure());
    this.services.changed();
  }

  private hangUp(): Promise<void> {
    this.attempt?.abort.abort();
    this.attempt = undefined;
    return this.release();
  }

  private async release(): Promise<void> {
    const { transport } = this;
    this.client = undefined;
    this.transport = undefined;
    const leaving = transport?.terminateSession?.().catch(() => {});
    if (leaving) await endsWithin(leaving, this.services.config.limits.serverExitWaitMs);
    await transport?.close().catch(() => {});
  }
}

/** The protocol says 404, and many servers say 400. */
function isUnknownSession(error: unknown): boolean {
  if (!(error instanceof Error && "code" in error)) return false;
  return error.code === 404 || (error.code === 400 && /session/i.test(error.message));
}
