import {
  type AssistantBlock,
  type AssistantMessage,
  messageOf,
  noUsage,
  oneLine,
  parseShallowJson,
  type StreamDelta,
  type StreamEvent,
  UserError,
} from "@rein/core";
import { isJsonObject } from "@rein/settings";

export function runawayReply(maxChars: number): UserError {
  return new UserError(
    `The model's reply passed ${maxChars} characters, and was dropped. Check the server, or raise "limits.replyMaxChars".`,
  );
}

/** Builds a message from its stream, and never changes the events, which listeners may keep. */
export class ReplyBuilder {
  message?: AssistantMessage;
  malformedCalls?: Record<string, string>;
  finished = false;
  /** Characters of content so far. */
  size = 0;
  readonly #open = new Map<number, { block: AssistantBlock; json: string }>();

  add(event: StreamEvent): void {
    if (event.type === "message_start") {
      const { id, model, usage } = event.message;
      this.#open.clear();
      this.message = {
        id,
        type: "message",
        role: "assistant",
        model,
        content: [],
        stop_reason: null,
        usage: { ...noUsage(), ...withoutNulls(usage) },
      };
    }
    const { message } = this;
    if (!message) return;
    switch (event.type) {
      case "content_block_start": {
        const block = opened(event.content_block);
        message.content.push(block);
        this.size += JSON.stringify(block).length;
        this.#open.set(event.index, { block, json: "" });
        break;
      }
      case "content_block_delta":
        this.#extend(event.index, event.delta);
        break;
      case "content_block_stop":
        this.#close(event.index);
        break;
      case "message_delta":
        message.stop_reason = event.delta.stop_reason ?? message.stop_reason;
        if (event.delta.stop_details) message.stop_details = event.delta.stop_details;
        Object.assign(message.usage, withoutNulls(event.usage));
        break;
      case "message_stop":
        for (const index of this.#open.keys()) this.#close(index);
        message.stop_reason ??= "end_turn";
        this.finished = true;
    }
  }

  /** What is worth keeping after an interrupt: finished blocks, and text as far as it got. */
  interrupted(): AssistantMessage | undefined {
    const unfinished = new Set([...this.#open.values()].map(({ block }) => block));
    const content = this.message?.content.filter((block) => block.type === "text" || !unfinished.has(block)) ?? [];
    return this.message && { ...this.message, content, stop_reason: null };
  }

  #extend(index: number, delta: StreamDelta): void {
    const open = this.#open.get(index);
    if (!open) return;
    const { block } = open;
    for (const value of Object.values(delta))
      if (value !== delta.type) this.size += (typeof value === "string" ? value : JSON.stringify(value)).length;
    if (delta.type === "input_json_delta") open.json += delta.partial_json;
    else if (block.type === "text") {
      if (delta.type === "text_delta") block.text += delta.text;
      if (delta.type === "citations_delta") block.citations = [...(block.citations ?? []), delta.citation];
    } else if (block.type === "thinking") {
      if (delta.type === "thinking_delta") block.thinking += delta.thinking;
      if (delta.type === "signature_delta") block.signature += delta.signature;
    }
  }

  #close(index: number): void {
    const open = this.#open.get(index);
    this.#open.delete(index);
    if (!open || !("input" in open.block)) return;
    const { block, json } = open;
    try {
      block.input = json.trim() === "" ? (block.input ?? {}) : parseShallowJson(json);
      if (!isJsonObject(block.input)) throw new Error("it is another kind of value");
    } catch (error) {
      block.input = {};
      this.malformedCalls ??= {};
      this.malformedCalls[String(block.id)] =
        `The arguments are not a JSON object (${messageOf(error)}): ${oneLine(json, 200)}`;
    }
  }
}

/** Gateways leave out the fields that start empty. */
function opened(block: AssistantBlock): AssistantBlock {
  if (block.type === "text") return { ...block, text: block.text ?? "" };
  if (block.type === "thinking") return { ...block, thinking: block.thinking ?? "", signature: block.signature ?? "" };
  return block.type === "tool_use" ? { ...block, input: block.input ?? {} } : { ...block };
}

function withoutNulls<T extends object>(values: T | undefined): Partial<T> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([, value]) => value != null)) as Partial<T>;
}
