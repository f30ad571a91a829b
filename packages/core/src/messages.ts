// Conversations are kept in the Messages API's shape; other providers translate at their edge.

export interface CacheControl {
  type: "ephemeral";
  ttl?: "5m" | "1h";
}

interface Cacheable {
  cache_control?: CacheControl;
}

export interface TextBlock extends Cacheable {
  type: "text";
  text: string;
  citations?: unknown[] | null;
}

export interface ImageBlock extends Cacheable {
  type: "image";
  source: { type: "base64"; media_type: string; data: string };
}

export interface DocumentBlock extends Cacheable {
  type: "document";
  source: { type: "base64"; media_type: "application/pdf"; data: string };
}

export interface ThinkingBlock {
  type: "thinking";
  thinking: string;
  signature: string;
}

export interface RedactedThinkingBlock {
  type: "redacted_thinking";
  data: string;
}

export type JsonObject = Record<string, unknown>;

export interface ToolUseBlock extends Cacheable {
  type: "tool_use";
  id: string;
  name: string;
  input: JsonObject;
}

/** What a person or a tool can show the model. */
export type ContentBlock = TextBlock | ImageBlock | DocumentBlock;
export type Content = string | ContentBlock[];

export interface ToolResultBlock extends Cacheable {
  type: "tool_result";
  tool_use_id: string;
  content: Content;
  is_error?: boolean;
}

/** Replayed untouched, as is any kind of block that is not listed here. */
export interface ServerToolBlock extends Cacheable, JsonObject {
  type: "server_tool_use" | "web_search_tool_result";
}

export type UserBlock = ContentBlock | ToolResultBlock;
export type AssistantBlock = TextBlock | ThinkingBlock | RedactedThinkingBlock | ToolUseBlock | ServerToolBlock;
export type Block = UserBlock | AssistantBlock;

export type Message =
  | { role: "user"; content: UserBlock[] }
  | { role: "assistant"; content: AssistantBlock[] }
  | { role: "system"; content: TextBlock[] };

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  cache_creation?: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
  server_tool_use?: { web_search_requests: number };
}

export type StopReason =
  | "end_turn"
  | "tool_use"
  | "max_tokens"
  | "stop_sequence"
  | "pause_turn"
  | "refusal"
  | "model_context_window_exceeded"
  | "schema_enforcement_failed"
  | "compaction"
  | "server_timeout";

export interface AssistantMessage {
  id: string;
  type: "message";
  role: "assistant";
  model: string;
  content: AssistantBlock[];
  /** Null when the reply was interrupted. */
  stop_reason: StopReason | null;
  stop_details?: { category?: string | null; explanation?: string | null };
  usage: Usage;
}

export function textBlock(text: string): TextBlock {
  return { type: "text", text };
}

export function toBlocks(content: Content): ContentBlock[] {
  return typeof content === "string" ? [textBlock(content)] : content;
}

export function textOf(content: string | readonly Block[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

export function isThinking(block: Block): block is ThinkingBlock | RedactedThinkingBlock {
  return block.type === "thinking" || block.type === "redacted_thinking";
}

export function isBlankText(block: Block): boolean {
  return block.type === "text" && !/\S/.test(block.text);
}

/** Applies `change` to all of the text in `content`, leaving images and documents alone. */
export function mapText(content: Content, change: (text: string) => string): Content {
  if (typeof content === "string") return change(content);
  return content.map((block) => (block.type === "text" ? { ...block, text: change(block.text) } : block));
}

/** Everything that the request put in the window, cached or not. */
export function inputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

export function noUsage(): Usage {
  return { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
}

export function addUsage(total: Usage, more: Usage): void {
  total.input_tokens += more.input_tokens;
  total.output_tokens += more.output_tokens;
  total.cache_creation_input_tokens += more.cache_creation_input_tokens;
  total.cache_read_input_tokens += more.cache_read_input_tokens;
}
