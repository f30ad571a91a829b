import { limitBody, limitEvents, ModelError, messageOf, oneLine, printable, UserError } from "@rein/core";
import { type Config, expandHome, readTextFile } from "@rein/settings";
import { version } from "../../../package.json";
import type { ProviderContext, Variables } from "./provider.ts";
import { runawayReply } from "./reply.ts";

export type HeaderValues = Record<string, string | null>;

const PLATFORM_HEADERS = "arch lang os package-version retry-count runtime runtime-version timeout".split(" ");

export const USER_AGENT = `rein/${version}`;

/** A null removes a header that the SDK would add. */
const IDENTITY: HeaderValues = {
  "user-agent": USER_AGENT,
  ...Object.fromEntries(PLATFORM_HEADERS.map((name) => [`x-stainless-${name}`, null])),
};

export interface ClientOptions {
  maxRetries: number;
  timeout: number;
  logLevel: "off";
  defaultHeaders: HeaderValues;
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
}

/** What every SDK's client is built with. */
export function clientOptions({ config, options }: ProviderContext, headers: HeaderValues): ClientOptions {
  return {
    maxRetries: 0,
    timeout: config.limits.apiTimeoutMs,
    logLevel: "off",
    defaultHeaders: { ...IDENTITY, ...headers },
    async fetch(url, init) {
      if (typeof init?.body === "string") options.onRequest?.(init.body);
      return limited(await send(url, init), config.limits.replyMaxChars);
    },
  };
}

/** The SDKs hold an event or an error page whole before they hand it over. */
function limited(response: Response, max: number): Response {
  if (!response.ok) return limitBody(response, max);
  // Bedrock's frames state their own lengths, and have no blank lines between them.
  if (response.headers.get("content-type") === "application/vnd.amazon.eventstream") return response;
  return limitEvents(response, max, () => runawayReply(max));
}

/** Follows no redirect, which would carry a key to another host, and leaves time limits to the caller. */
export function send(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  const settings = { ...init, redirect: "manual" as const, timeout: false };
  return fetch(url, settings);
}

/** The SDKs' constructors read keys, addresses and headers from the process, whatever they are given. */
export function isolated<Client>(construct: () => Client): Client {
  const names = Object.keys(process.env).filter((name) => /^(ANTHROPIC_|OPENAI_|AWS_BEARER_)/.test(name));
  const hidden = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  for (const name of names) delete process.env[name];
  try {
    return construct();
  } finally {
    Object.assign(process.env, hidden);
  }
}

/** Bun's proxy support and the clouds' credential chains see only the process, not the `env` of settings. */
export function exportToProcess(env: Variables | undefined, names: RegExp): void {
  for (const [name, value] of Object.entries(env ?? {})) if (names.test(name)) process.env[name] = value;
}

export function applyNetworkSettings(config: Config): void {
  exportToProcess(config.settings.env, /^(https?|no)_proxy$/i);
  const certificates = config.settings.env?.NODE_EXTRA_CA_CERTS;
  if (certificates) trustCertificates(expandHome(certificates, config.paths.home));
}

/** Bun reads NODE_EXTRA_CA_CERTS only as it starts, before any settings are known. */
function trustCertificates(path: string): void {
  const text = readTextFile(path);
  if (!text?.includes("-----BEGIN CERTIFICATE-----")) {
    throw new UserError(
      `NODE_EXTRA_CA_CERTS in your settings names ${path}, which is missing or holds no PEM certificate. Correct it.`,
    );
  }
  const tls = require("node:tls") as typeof import("node:tls");
  tls.setDefaultCACertificates([...tls.getCACertificates(), text]);
}

/** Waits for a cloud's credential chain, whose failure no retry will mend. */
export function cloudCredentials<T>(lookup: Promise<T>, cloud: string, advice: string): Promise<T> {
  return lookup.catch((error) => {
    const reason = oneLine(printable(messageOf(error)), 200).replace(/\.$/, "");
    throw setupError(`No ${cloud} credentials work (${reason}). ${advice}`);
  });
}

export function setupError(message: string): ModelError {
  return new ModelError(message, { kind: "authentication_failed" });
}

/** Checked here because the runtime's own complaint would quote the secret. */
export function headerValue(value: string, source: string): string {
  const trimmed = value.trim();
  if (/^[\x20-\x7e]*$/.test(trimmed)) return trimmed;
  throw setupError(`${source} holds a line break or a character outside ASCII. Copy the value again.`);
}

export function readKey(env: Variables, name: string): string | undefined {
  return headerValue(env[name] ?? "", name) || undefined;
}

export function checkUrl(value: string, source: string): string {
  const url = value.trim().replace(/\/+$/, "");
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw setupError(`${source} is not a web address. Give one that starts with https:// or http://.`);
}

export function readUrl(env: Variables, name: string): string | undefined {
  const value = env[name]?.trim();
  return value ? checkUrl(value, name) : undefined;
}

/** A value that becomes part of a host name. */
export function readHostPart(env: Variables, name: string): string | undefined {
  const value = env[name]?.trim();
  if (!value || /^[\w-]+$/.test(value)) return value || undefined;
  throw setupError(`${name} must hold only letters, digits and hyphens. Correct it.`);
}

/** A wrong address or a captive portal answers 200 with a page, and no retry will change that. */
export function requireStream(response: Response): void {
  const type = /^(text\/html|application\/json)/.exec(response.headers.get("content-type") ?? "")?.[0];
  if (!type) return;
  const message = `The server sent ${type} in place of a stream of events. Check its address.`;
  throw new ModelError(message, { kind: "invalid_request" });
}
