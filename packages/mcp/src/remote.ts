import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import { abortable, limitBody, limitEvents, MAX_JSON_DEPTH, UserError } from "@rein/core";
import * as z from "zod";
import { CredentialStore } from "./credentials.ts";
import { fetchWithToken } from "./oauth.ts";
import type { RemoteConfig } from "./server-config.ts";
import type { ConnectionServices } from "./services.ts";
import { type ServerTransport, TOO_DEEP, tooLong } from "./transports.ts";
import { failingUnanswered, isEventStream } from "./unanswered.ts";

const UNREACHABLE: Record<string, string> = { ECONNREFUSED: "connection refused", ENOTFOUND: "no such host" };

export async function remoteTransport(
  name: string,
  server: RemoteConfig,
  env: Record<string, string>,
  services: ConnectionServices,
  needsSignIn: () => void,
): Promise<ServerTransport> {
  const { config } = services;
  const headers = new Headers(server.headers);
  if (server.headersHelper) {
    const helperEnv = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: server.url };
    const fresh = await runHeadersHelper(server.headersHelper, helperEnv, services);
    for (const [header, value] of Object.entries(fresh)) headers.set(header, value);
  }
  /** Failing one stream would not do: the SDK would resume it, and be sent the same again. */
  const refuse = (cause: string): Error => {
    transport.ending = cause;
    void transport.close();
    return new Error(cause);
  };
  const send: FetchLike = async (url, init) => {
    const response = await reach(url, init);
    const max = config.limits.mcpMessageMaxChars;
    return (isEventStream(response) ? limitEvents : limitBody)(response, max, () => refuse(tooLong(max)));
  };
  const site = {
    server,
    store: new CredentialStore(config, name, server.url),
    timeoutMs: config.limits.mcpStartTimeoutMs,
  };
  const options = {
    requestInit: { headers },
    fetch: headers.has("authorization") ? send : fetchWithToken(site, send, needsSignIn),
  };
  const url = new URL(server.url);
  const transport: ServerTransport =
    server.type === "sse"
      ? new SSEClientTransport(url, options)
      : new StreamableHTTPClientTransport(url, { ...options, fetch: failingUnanswered(options.fetch) });
  // The SDK's client keeps this handler, and runs it before its own.
  transport.onmessage = (message) => {
    if (isDeeperThan(MAX_JSON_DEPTH, message)) throw refuse(TOO_DEEP);
  };
  return transport;
}

function reach(url: string | URL, init?: RequestInit): Promise<Response> {
  // Bun would give up on a stream that is silent for five minutes, as a long call's is.
  return fetch(url, { ...init, timeout: false } as RequestInit).catch((error) => {
    const cause = UNREACHABLE[error?.code];
    if (!cause) throw error;
    throw new UserError(
      `Cannot reach ${new URL(url).host} (${cause}). Check that the server is running, then its url.`,
    );
  });
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

async function runHeadersHelper(
  command: string,
  env: Record<string, string>,
  services: ConnectionServices,
): Promise<Record<string, string>> {
  const { mcpHeadersHelperTimeoutMs: timeoutMs } = services.config.limits;
  const child = services.spawn(["/bin/sh", "-c", command], env);
  try {
    const printed = await abortable(new Response(child.stdout).json(), AbortSignal.timeout(timeoutMs));
    return z.record(z.string(), z.string()).parse(printed);
  } catch {
    // What it printed may be a secret, so it is not quoted.
    throw new UserError(`Its headersHelper printed no JSON object of strings within ${timeoutMs} ms. Run it by hand.`);
  } finally {
    await child.stop();
  }
}
