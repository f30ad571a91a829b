import {
  type JsonObject,
  type ModelRequest,
  noUsage,
  type StopReason,
  type StreamDelta,
  type StreamEvent,
} from "@rein/core";
import type { BilledUsage } from "../provider.ts";
import { type ChatReasoning, writeSignature } from "../reasoning.ts";
import { runawayReply } from "../reply.ts";
import { CallCollector, type CallFragment } from "./calls.ts";

interface Delta {
  content?: string | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
  tool_calls?: CallFragment[] | null;
}

interface ChatUsage {
  prompt_tokens?: number | null;
  completion_tokens?: number | null;
  prompt_tokens_details?: { cached_tokens?: number | null; cache_write_tokens?: number | null } | null;
  cost?: unknown;
}

export interface Chunk {
  choices?: { delta?: Delta | null; finish_reason?: string | null }[] | null;
  usage?: ChatUsage | null;
}

const STOP_REASONS: Record<string, StopReason> = { length: "max_tokens", content_filter: "refusal" };
const CHARACTERS_PER_TOKEN = 3.5;

/** Turns chat-completion chunks into the Messages API's stream. One that has no finish reason stays unfinished. */
export async function* chatEvents(
  chunks: AsyncIterable<Chunk>,
  request: ModelRequest,
  maxChars: number,
): AsyncGenerator<StreamEvent> {
  const blocks = new BlockWriter(request.model.id);
  const collector = new CallCollector();
  let finishReason: string | undefined;
  let usage: ChatUsage | undefined;
  yield {
    type: "message_start",
    message: {
      // Some servers give every reply the same id, and readers of transcripts count an id once.
      id: `msg_${crypto.randomUUID().replaceAll("-", "")}`,
      type: "message",
      role: "assistant",
      model: request.model.id,
      content: [],
      stop_reason: null,
      usage: noUsage(),
    },
  };
  for await (const chunk of chunks) {
    const [choice] = chunk.choices ?? [];
    usage = chunk.usage ?? usage;
    finishReason = choice?.finish_reason || finishReason;
    if (!choice?.delta) continue;
    yield* blocks.write(choice.delta);
    for (const fragment of choice.delta.tool_calls ?? []) collector.add(fragment);
    // These are held back until they end, so nothing downstream can count them.
    if (collector.size + blocks.detailsSize > maxChars) throw runawayReply(maxChars);
  }
  if (!finishReason || finishReason === "error") return;

  const calls = collector.finish(callIds(request));
  const extras = calls.flatMap(({ id, extra }) => (extra ? [[id, extra]] : []));
  yield* blocks.finish(extras.length > 0 ? Object.fromEntries(extras) : undefined);
  for (const [position, { id, name, arguments: partial_json }] of calls.entries()) {
    const index = blocks.count + position;
    yield { type: "content_block_start", index, content_block: { type: "tool_use", id, name, input: {} } };
    yield { type: "content_block_delta", index, delta: { type: "input_json_delta", partial_json } };
    yield { type: "content_block_stop", index };
  }
  const written = calls.reduce((sum, call) => sum + call.arguments.length, blocks.characters);
  yield {
    type: "message_delta",
    delta: { stop_reason: STOP_REASONS[finishReason] ?? (calls.length > 0 ? "tool_use" : "end_turn") },
    usage: usage?.prompt_tokens ? reportedUsage(usage) : estimatedUsage(request, written),
  };
  yield { type: "message_stop" };
}

/** Opens a block whenever the stream changes between reasoning and text. */
class BlockWriter {
  count = 0;
  characters = 0;
  detailsSize = 0;
  #open?: "thinking" | "text";
  #reasoning: ChatReasoning;

  constructor(model: string) {
    this.#reasoning = { model };
  }

  *write(delta: Delta): Generator<StreamEvent> {
    for (const detail of delta.reasoning_details ?? []) this.#addDetail(detail);
    const thinking = delta.reasoning_content || delta.reasoning;
    if (thinking) {
      this.#reasoning.field = delta.reasoning_content ? "reasoning_content" : "reasoning";
      yield* this.#switchTo("thinking");
      yield this.#delta({ type: "thinking_delta", thinking });
    }
    const text = delta.content || delta.refusal;
    if (text) {
      yield* this.#switchTo("text");
      yield this.#delta({ type: "text_delta", text });
    }
    this.characters += (thinking?.length ?? 0) + (text?.length ?? 0);
  }

  /** What must go back but came without readable reasoning gets an empty block to carry it. */
  *finish(callExtras: JsonObject | undefined): Generator<StreamEvent> {
    this.#reasoning.callExtras = callExtras;
    if (callExtras || this.#reasoning.details) yield* this.#switchTo("thinking");
    yield* this.#switchTo(undefined);
  }

  *#switchTo(type: "thinking" | "text" | undefined): Generator<StreamEvent> {
    if (this.#open === type) return;
    if (this.#open === "thinking") {
      yield this.#delta({ type: "signature_delta", signature: writeSignature(this.#reasoning) });
      this.#reasoning = { model: this.#reasoning.model };
    }
    if (this.#open) yield { type: "content_block_stop", index: this.count - 1 };
    this.#open = type;
    if (!type) return;
    const content_block = type === "text" ? { type, text: "" } : { type, thinking: "", signature: "" };
    yield { type: "content_block_start", index: this.count++, content_block };
  }

  #delta(delta: StreamDelta): StreamEvent {
    return { type: "content_block_delta", index: this.count - 1, delta };
  }

  /** The text of one detail streams in pieces, and its signature covers the whole. */
  #addDetail(detail: JsonObject): void {
    this.#reasoning.details ??= [];
    const last = this.#reasoning.details.at(-1);
    const field = { "reasoning.text": "text", "reasoning.summary": "summary" }[String(detail.type)];
    if (field && last && last.type === detail.type && last.index === detail.index && !last.signature) {
      const piece = String(detail[field] ?? "");
      this.detailsSize += piece.length;
      Object.assign(last, detail, { [field]: `${last[field] ?? ""}${piece}` });
    } else {
      this.detailsSize += JSON.stringify(detail).length;
      this.#reasoning.details.push({ ...detail });
    }
  }
}

function callIds({ messages }: ModelRequest): Set<string> {
  const ids = new Set<string>();
  for (const { content } of messages) for (const block of content) if (block.type === "tool_use") ids.add(block.id);
  return ids;
}

/** `prompt_tokens` includes the cached ones. */
function reportedUsage(usage: ChatUsage): BilledUsage {
  const read = usage.prompt_tokens_details?.cached_tokens ?? 0;
  const written = usage.prompt_tokens_details?.cache_write_tokens ?? 0;
  return {
    input_tokens: Math.max(0, (usage.prompt_tokens ?? 0) - read - written),
    output_tokens: usage.completion_tokens ?? 0,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    cost: typeof usage.cost === "number" ? usage.cost : undefined,
  };
}

/** For servers that report none: a count of zero would stop the context from ever being compacted. */
function estimatedUsage({ system, tools, messages }: ModelRequest, written: number): BilledUsage {
  const sent = JSON.stringify([system, tools, messages], (key, value) => (key === "source" ? undefined : value));
  return {
    ...noUsage(),
    input_tokens: Math.ceil(sent.length / CHARACTERS_PER_TOKEN),
    output_tokens: Math.ceil(written / CHARACTERS_PER_TOKEN),
  };
}
