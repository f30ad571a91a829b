import { type Block, type Message, reject, type Usage, type Wire } from "../../support/index.ts";
import type { StreamEvent } from "../../support/model/events.ts";

interface ChatMessage {
  role: string;
  content: string | null | { type: string; text?: string; image_url?: { url: string } }[];
  tool_call_id?: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
}

const FINISH_REASONS: Record<string, string> = {
  tool_use: "tool_calls",
  max_tokens: "length",
  refusal: "content_filter",
};

/** Chat completions, as strict about the order of roles as the strictest chat templates. */
export const chatWire: Wire = {
  decode({ path, raw }) {
    if (path !== "/v1/chat/completions") reject(`Not found: ${path}`, 404);
    const { model, stream, max_tokens, tools, messages: all } = JSON.parse(raw);
    const system = all[0].role === "system" ? all.shift().content : undefined;
    const definitions = tools?.map(({ function: { parameters, ...tool } }: { function: { parameters: object } }) => ({
      ...tool,
      input_schema: parameters,
    }));
    return { body: { model, stream, max_tokens, system, tools: definitions, messages: toMessages(all) }, betas: [] };
  },
  credential: ({ headers }) => headers.authorization?.replace(/^Bearer /, ""),
  encodeMessage: () => reject("Only streaming is scripted"),
  encodeError: ({ message }) => ({ error: { message } }),
  streamContentType: "text/event-stream",
  encodeStream: (events) => events.map(toFrame),
};

export function dataFrame(chunk: object): string {
  return `data: ${JSON.stringify(chunk)}\n\n`;
}

export function chunk(delta: object, finish_reason: string | null = null): object {
  return { id: "chatcmpl-1", object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] };
}

function toMessages(chat: ChatMessage[]): Message[] {
  const messages: { role: string; content: Block[] }[] = [];
  for (const [index, message] of chat.entries()) {
    if (message.role === "system") reject("System message must be at the beginning");
    if (message.role === "user" && chat[index - 1]?.role === "user") reject("Conversation roles must alternate");
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...toBlocks(message));
    else messages.push({ role, content: toBlocks(message) });
  }
  return messages;
}

function toBlocks({ role, content, tool_call_id, tool_calls = [] }: ChatMessage): Block[] {
  if (role === "tool") {
    if (typeof content !== "string") reject("A tool message holds only text");
    return [{ type: "tool_result", tool_use_id: tool_call_id, content }];
  }
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
  return [
    ...parts.map((part): Block => {
      const [, media_type, data] = /^data:(.*);base64,(.*)$/.exec(part.image_url?.url ?? "") ?? [];
      return data ? { type: "image", source: { type: "base64", media_type, data } } : part;
    }),
    ...tool_calls.map(({ id, function: { name, arguments: json } }) => ({
      type: "tool_use",
      id,
      name,
      input: JSON.parse(json),
    })),
  ];
}

function toFrame({ type, index, content_block: block, delta, usage }: StreamEvent): string {
  const calling = (fragment: object) => dataFrame(chunk({ tool_calls: [{ index, ...fragment }] }));
  if (type === "error") return dataFrame({ error: { code: 502, message: "Provider disconnected" } });
  if (type === "message_start") return dataFrame(chunk({ role: "assistant", content: "" }));
  if (type === "message_stop") return "data: [DONE]\n\n";
  if (block?.type === "tool_use") return calling({ id: block.id, function: { name: block.name, arguments: "" } });
  if (delta?.type === "input_json_delta") return calling({ function: { arguments: delta.partial_json } });
  if (delta?.type === "text_delta") return dataFrame(chunk({ content: delta.text }));
  if (delta?.type === "thinking_delta") return dataFrame(chunk({ reasoning_content: delta.thinking }));
  if (type !== "message_delta") return ": keep-alive\n\n";
  const { input_tokens, output_tokens, cache_read_input_tokens: cached_tokens } = usage as Usage;
  const totals = {
    prompt_tokens: input_tokens + cached_tokens,
    completion_tokens: output_tokens,
    prompt_tokens_details: { cached_tokens },
  };
  const reason = FINISH_REASONS[String(delta?.stop_reason)] ?? "stop";
  return dataFrame(chunk({}, reason)) + dataFrame({ choices: [], usage: totals });
}
