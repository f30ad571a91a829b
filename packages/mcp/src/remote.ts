import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { abortable, UserError } from "@rein/core";
import * as z from "zod";
import { CredentialStore } from "./credentials.ts";
import { fetchWithToken } from "./oauth.ts";
import type { RemoteConfig } from "./server-config.ts";
import type { ConnectionServices } from "./services.ts";
import { failingUnanswered } from "./unanswered.ts";

const UNREACHABLE: Record<string, string> = { ECONNREFUSED: "connection refused", ENOTFOUND: "no such host" };

export async function remoteTransport(
  name: string,
  server: RemoteConfig,
  env: Record<string, string>,
  services: ConnectionServices,
  needsSignIn: () => void,
): Promise<Transport> {
  const { config } = services;
  const headers = new Headers(server.headers);
  if (server.headersHelper) {
    const helperEnv = { ...env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: server.url };
    const fresh = await runHeadersHelper(server.headersHelper, helperEnv, services);
    for (const [header, value] of Object.entries(fresh)) headers.set(header, value);
  }
  // Bun would give up on a stream that is silent for five minutes, as a long call's is.
  const send: FetchLike = (url, init) =>
    fetch(url, { ...init, timeout: false } as RequestInit).catch((error) => {
      const cause = UNREACHABLE[error?.code];
      if (!cause) throw error;
      throw new UserError(
        `Cannot reach ${new URL(url).host} (${cause}). Check that the server is running, then its url.`,
      );
    });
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
  if (server.type === "sse") return new SSEClientTransport(url, options);
  return new StreamableHTTPClientTransport(url, { ...options, fetch: failingUnanswered(options.fetch) });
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
