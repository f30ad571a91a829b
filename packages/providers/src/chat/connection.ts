import { type JsonObject, type ModelRequest, messageOf } from "@rein/core";
import { APIError, OpenAI } from "openai";
import { clientOptions, isolated, requireStream } from "../http.ts";
import type { Attempt, Connection, ModelFacts, ProviderContext } from "../provider.ts";
import { configuredEffort, fitEffort } from "../wishes.ts";
import { type Chunk, chatEvents } from "./events.ts";
import { chatMessages } from "./history.ts";
import { type ChatServer, endpointOf, isLocal } from "./server.ts";

/** A request works without these, so one that a server refuses is left out from then on. */
const OPTIONAL_FIELDS = ["max_tokens", "max_completion_tokens", "reasoning_effort", "stream_options", "cache_control"];

export function chatConnection(server: ChatServer, context: ProviderContext): Connection {
  const { url, headers } = endpointOf(server, context);
  const options = clientOptions(context, { authorization: null, ...headers });
  const fetch: typeof options.fetch = async (...request) =>
    failingWhenSilent(await options.fetch(...request), context.config.limits.streamIdleTimeoutMs);
  // The client insists on a key. The headers above replace it.
  const client = isolated(() => new OpenAI({ ...options, fetch, baseURL: url, apiKey: "unused" }));
  const refusedByModel = new Map<string, string[]>();

  async function send(request: ModelRequest, facts: ModelFacts, signal: AbortSignal): Promise<Attempt> {
    const refused = refusedByModel.get(facts.wireName) ?? [];
    const body = chatBody(request, facts, { server, url, refused }, context);
    for (const field of refused) delete body[field];
    try {
      const { data, response, request_id } = await client
        .post<AsyncIterable<Chunk>>("/chat/completions", { body, stream: true, signal })
        .withResponse();
      requireStream(response);
      const events = chatEvents(data, request, context.config.limits.replyMaxChars);
      return { events, requestId: request_id ?? undefined };
    } catch (error) {
      const field = refusedField(error, body);
      if (!field) throw error;
      refusedByModel.set(facts.wireName, [...refused, field]);
      return send(request, facts, signal);
    }
  }

  return { send };
}

function chatBody(
  request: ModelRequest,
  facts: ModelFacts,
  { server, url, refused }: { server: ChatServer; url: string; refused: string[] },
  { config }: ProviderContext,
): JsonObject {
  const tools = request.tools
    .filter((tool) => "input_schema" in tool)
    .map(({ name, description, input_schema }) => ({
      type: "function",
      function: { name, description, parameters: input_schema },
    }));
  const isOpenRouter = server.name === "openrouter";
  const isOpenAi = url.startsWith("https://api.openai.com/");
  const effort = fitEffort(request.effort ?? configuredEffort(config), ["low", "medium", "high"]);
  const capField = isOpenAi || refused.includes("max_tokens") ? "max_completion_tokens" : "max_tokens";
  const media = { images: facts.acceptsImages, documents: facts.acceptsImages && !isLocal(url) };
  return {
    model: facts.wireName,
    stream: true,
    stream_options: { include_usage: true },
    [capField]: Math.min(request.maxTokens ?? facts.maxOutputTokens, facts.maxOutputTokens),
    ...(isOpenRouter ? { reasoning: effort && { effort } } : { reasoning_effort: effort }),
    // Claude caches only on request.
    cache_control: isOpenRouter && facts.wireName.startsWith("anthropic/") ? { type: "ephemeral" } : undefined,
    tools: tools.length > 0 ? tools : undefined,
    messages: chatMessages(request, media),
  };
}

function refusedField(error: unknown, body: JsonObject): string | undefined {
  if (!(error instanceof APIError) || (error.status !== 400 && error.status !== 422)) return undefined;
  const text = messageOf(error).replace("does not support thinking", "reasoning_effort");
  if (/context[ _](length|window|size)/i.test(text)) return undefined;
  return OPTIONAL_FIELDS.find((field) => body[field] !== undefined && text.includes(field));
}

/** The SDK has no limit on silence. It is measured in bytes, so that a server's keep-alive comments count. */
function failingWhenSilent(response: Response, milliseconds: number): Response {
  const reader = response.body?.getReader();
  if (!reader) return response;
  const body = new ReadableStream({
    async pull(controller) {
      const timer = setTimeout(() => {
        controller.error(new Error("The stream timed out"));
        void reader.cancel();
      }, milliseconds);
      const { done, value } = await reader.read().finally(() => clearTimeout(timer));
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}
