import type {
  AssistantBlock,
  AssistantMessage,
  CacheControl,
  JsonObject,
  Message,
  TextBlock,
  Usage,
} from "./messages.ts";

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

/** US dollars per million tokens. */
export interface Prices {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface ModelInfo {
  /** The name that selects this model again: `claude-opus-5-6`, `ollama/qwen3`. */
  id: string;
  provider: string;
  displayName: string;
  contextWindow: number;
  maxOutputTokens: number;
  prices: Prices;
  /** Thinking is signed against everything before it, so an edit to the history voids later thinking. */
  bindsThinking: boolean;
  acceptsSystemMessages: boolean;
  supportsWebSearch: boolean;
}

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: JsonObject;
  cache_control?: CacheControl;
}

/** A tool that the API runs itself, such as web search. */
export interface ServerToolDefinition extends JsonObject {
  type: string;
  name: string;
}

export type Thinking = { type: "adaptive" | "disabled" } | { type: "enabled"; budgetTokens: number };

export interface ModelRequest {
  model: ModelInfo;
  system: TextBlock[];
  tools: (ToolDefinition | ServerToolDefinition)[];
  messages: Message[];
  /** These three are wishes: the provider fits them to what the model accepts, and has defaults. */
  maxTokens?: number;
  effort?: Effort;
  thinking?: Thinking;
}

export type StreamDelta =
  | { type: "text_delta"; text: string }
  | { type: "thinking_delta"; thinking: string }
  | { type: "signature_delta"; signature: string }
  | { type: "input_json_delta"; partial_json: string }
  | { type: "citations_delta"; citation: unknown };

/** The Messages API's stream, which every provider produces. */
export type StreamEvent =
  | { type: "message_start"; message: AssistantMessage }
  | { type: "content_block_start"; index: number; content_block: AssistantBlock }
  | { type: "content_block_delta"; index: number; delta: StreamDelta }
  | { type: "content_block_stop"; index: number }
  | { type: "message_delta"; delta: Pick<AssistantMessage, "stop_reason" | "stop_details">; usage: Partial<Usage> }
  | { type: "message_stop" };

export type ModelEvent =
  | { type: "stream"; event: StreamEvent }
  /** Whatever streamed since the last `message_start` is void. */
  | { type: "retry"; attempt: number; maxRetries: number; delayMs: number; error: ModelError };

export interface Reply {
  message: AssistantMessage;
  model: ModelInfo;
  costUSD: number;
  requestId?: string;
  /** By call id, why its arguments could not be read. Such a call has an empty input and must not run. */
  malformedCalls?: Record<string, string>;
}

/** Every configured provider behind one door, with retries. */
export interface Models {
  /** Takes an alias or an id; with neither, gives the default. An alias stays with the provider of `beside`. */
  resolve(name?: string, beside?: ModelInfo): Promise<ModelInfo>;
  /** An abort returns the text that had arrived, with a null stop reason, or throws if the reply had not begun. */
  stream(request: ModelRequest, signal: AbortSignal): AsyncGenerator<ModelEvent, Reply>;
}

export type ModelErrorKind =
  | "authentication_failed"
  | "billing_error"
  | "rate_limit"
  | "overloaded"
  | "invalid_request"
  | "model_not_found"
  | "server_error"
  | "max_output_tokens"
  | "unknown";

/** The part of a refused request that the context engine can mend. */
export type RequestFault = "too_long" | "thinking" | "media" | "system_role";

/** A failed request. The message is for people: the cause, then the next step. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly status?: number;
  readonly fault?: RequestFault;

  constructor(message: string, details: { kind: ModelErrorKind; status?: number; fault?: RequestFault }) {
    super(message);
    this.kind = details.kind;
    this.status = details.status;
    this.fault = details.fault;
  }
}
