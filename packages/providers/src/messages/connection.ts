import type { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { Awaitable, JsonObject, StreamEvent } from "@rein/core";
import { identifyClaude } from "../catalogue.ts";
import {
  type ClientOptions,
  clientOptions,
  type HeaderValues,
  headerValue,
  requireStream,
  setupError,
} from "../http.ts";
import type { Connection, ProviderContext } from "../provider.ts";
import { messagesBody } from "./body.ts";
import { LONG_WINDOW } from "./describe.ts";

const API_VERSION = "2023-06-01";
const LONG_WINDOW_BETA = "context-1m-2025-08-07";

interface Dialect {
  /** Runs before each request. Throws if there are no credentials, and returns any headers that carry them. */
  authorize?(): Awaitable<HeaderValues>;
  renewCredentials?(): void;
  body?: JsonObject;
}

export function messagesClientOptions(
  context: ProviderContext,
): ClientOptions & { openTelemetry: false; streamIdleTimeout: number } {
  return {
    ...clientOptions(context, { "anthropic-version": API_VERSION, ...customHeaders(context) }),
    openTelemetry: false,
    streamIdleTimeout: context.config.limits.streamIdleTimeoutMs,
  };
}

/** The Messages API through any of Anthropic's clients, which rewrite the request for their platform. */
export function messagesConnection(client: BaseAnthropic, context: ProviderContext, dialect: Dialect): Connection {
  const { config, options, env } = context;
  const configuredBetas = [...(options.betas ?? []), env.ANTHROPIC_BETAS, customHeaders(context)["anthropic-beta"]];
  return {
    renewCredentials: dialect.renewCredentials,
    async send(request, facts, signal) {
      const usualWindow = identifyClaude(request.model.id)?.model.contextWindow;
      const stretched = /\[1m\]$/i.test(request.model.id) && usualWindow !== LONG_WINDOW;
      const betas = [...configuredBetas, stretched && LONG_WINDOW_BETA].filter(Boolean).join(",");
      const { data: events, response } = await client
        .post<AsyncIterable<StreamEvent>>("/v1/messages", {
          body: { ...dialect.body, ...messagesBody(request, facts, config) },
          headers: { "anthropic-beta": betas || undefined, ...(await dialect.authorize?.()) },
          stream: true,
          signal,
        })
        .withResponse();
      requireStream(response);
      return { events, requestId: response.headers.get("request-id") ?? undefined };
    },
  };
}

/** `ANTHROPIC_CUSTOM_HEADERS`: a `Name: value` on each line. */
export function customHeaders({ env }: ProviderContext): Record<string, string> {
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? "").split("\n").map((line) => line.trim());
  const headers: Record<string, string> = {};
  for (const [index, line] of lines.entries()) {
    if (line === "") continue;
    const source = `Line ${index + 1} of ANTHROPIC_CUSTOM_HEADERS`;
    const [, name, value = ""] = /^([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
    if (!name) throw setupError(`${source} is not a header. Write it as "Name: value".`);
    headers[name.toLowerCase()] = headerValue(value, source);
  }
  return headers;
}
