// The Messages API as the scripted server sees it. Written apart from the product's types, so that
// a mistake in those cannot hide from the tests.

export interface CacheControl {
  type: string;
  ttl?: string;
}

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  thinking?: string;
  signature?: string;
  source?: { type: string; media_type?: string; data?: string };
  cache_control?: CacheControl | null;
  [field: string]: unknown;
}

export interface Message {
  role: string;
  content: string | Block[];
  [field: string]: unknown;
}

export interface ToolDefinition {
  name: string;
  type?: string;
  description?: string;
  input_schema?: Record<string, unknown>;
  defer_loading?: boolean;
  cache_control?: CacheControl | null;
  [field: string]: unknown;
}

export interface RequestBody {
  model: string;
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: ToolDefinition[];
  tool_choice?: { type: string; name?: string };
  thinking?: { type: string; budget_tokens?: number; block_binding?: { prefix_mismatch_behavior?: string } };
  output_config?: { effort?: string; format?: unknown };
  cache_control?: CacheControl | null;
  stream?: boolean;
  [field: string]: unknown;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  [field: string]: unknown;
}

export interface AssistantMessage {
  id: string;
  type: "message";
  role: "assistant";
  model: string;
  content: Block[];
  stop_reason: string;
  stop_sequence: null;
  stop_details: unknown;
  usage: Usage;
}

export function blocksOf(content: string | Block[] | undefined): Block[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content : [];
}

export function isThinking(block: Block): boolean {
  return block.type === "thinking" || block.type === "redacted_thinking";
}

/** Every block with its path in the request, those inside tool results included. */
export function* eachBlock(body: RequestBody): Generator<[Block, string]> {
  for (const [index, block] of blocksOf(body.system).entries()) yield [block, `system.${index}`];
  for (const [turn, message] of body.messages.entries()) {
    for (const [index, block] of blocksOf(message.content).entries()) {
      const path = `messages.${turn}.content.${index}`;
      if (block.type === "tool_result" && Array.isArray(block.content)) {
        for (const [inner, child] of block.content.entries()) yield [child, `${path}.content.${inner}`];
      }
      yield [block, path];
    }
  }
}
