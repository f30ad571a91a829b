import type { Settings } from "@rein/settings";
import { checkUrl, headerValue, readKey, setupError } from "../http.ts";
import type { ProviderContext } from "../provider.ts";

export interface ChatServer {
  name: string;
  label: string;
  keyVariable: string;
  urlVariable: string;
  defaultUrl?: string;
  /** Whether its usual address works without a key. */
  keyless?: boolean;
  settings?: NonNullable<Settings["providers"]>[string];
}

export interface Endpoint {
  /** What `/chat/completions` is added to. */
  url: string;
  headers: Record<string, string>;
}

const OLLAMA_PORT = 11434;

export function endpointOf(server: ChatServer, { env }: ProviderContext): Endpoint {
  const { name, keyVariable, urlVariable, settings } = server;
  const custom = env[urlVariable]?.trim() || settings?.baseUrl;
  const address = custom ?? server.defaultUrl;
  if (!address) throw setupError(`The provider "${name}" has no address. Set "providers.${name}.baseUrl" in settings.`);
  const key = readKey(env, keyVariable);
  if (!key && (settings?.apiKeyEnv || !(custom || server.keyless))) {
    throw setupError(`No key is set for ${name}. Set ${keyVariable}, or run \`rein auth login --provider ${name}\`.`);
  }
  const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  for (const [header, value] of Object.entries(settings?.headers ?? {})) {
    headers[header.toLowerCase()] = headerValue(value, `"providers.${name}.headers.${header}"`);
  }
  return { url: name === "ollama" ? ollamaUrl(address, urlVariable) : checkUrl(address, urlVariable), headers };
}

/** Ollama's own variable may lack a scheme and a port. */
function ollamaUrl(host: string, source: string): string {
  const withPort = /:\d+(\/|$)/.test(host) ? host : `${host}:${OLLAMA_PORT}`;
  const url = checkUrl(host.includes("://") ? host : `http://${withPort.replace(/^:/, "127.0.0.1:")}`, source);
  return `${url.replace(/\/v1$/, "")}/v1`;
}

export function isLocal(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === "http:" || hostname === "localhost" || hostname === "127.0.0.1";
}
