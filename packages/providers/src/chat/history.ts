import {
  type AssistantBlock,
  type ContentBlock,
  type JsonObject,
  type ModelRequest,
  textOf,
  toBlocks,
  type UserBlock,
} from "@rein/core";
import { readSignature } from "../reasoning.ts";

export interface Media {
  images: boolean;
  documents: boolean;
}

type Part = { type: "text"; text: string } | { type: "image_url" | "file"; [field: string]: unknown };

/** Many chat templates allow one system message, first, and no two user messages in a row. */
export function chatMessages({ system, messages, model }: ModelRequest, media: Media): JsonObject[] {
  const chat: JsonObject[] = [];
  if (system.length > 0) chat.push({ role: "system", content: system.map(({ text }) => text).join("\n\n") });
  let pending: UserBlock[] = [];
  for (const message of messages) {
    if (message.role !== "assistant") pending.push(...message.content);
    else if (message.content.some((block) => block.type === "text" || block.type === "tool_use")) {
      chat.push(...userMessages(pending, media), assistantMessage(message.content, model.id));
      pending = [];
    }
  }
  return [...chat, ...userMessages(pending, media)];
}

/** A tool message holds only text, so its images follow in a user message. */
function userMessages(blocks: UserBlock[], media: Media): JsonObject[] {
  const results: JsonObject[] = [];
  const parts: Part[] = [];
  for (const block of blocks) {
    if (block.type !== "tool_result") {
      parts.push(toPart(block, media));
      continue;
    }
    const all = toBlocks(block.content).map((each) => toPart(each, media));
    const attached = all.filter((part) => part.type !== "text");
    const lines = all.map((part) => (part.type === "text" ? part.text : "[Attached to the next message.]"));
    const content = `${block.is_error ? "Error: " : ""}${lines.join("\n") || "(no output)"}`;
    results.push({ role: "tool", tool_call_id: block.tool_use_id, content });
    if (attached.length > 0) parts.push({ type: "text", text: `From tool call ${block.tool_use_id}:` }, ...attached);
  }
  if (parts.length === 0) return results;
  const texts = parts.flatMap((part) => (part.type === "text" ? [part.text] : []));
  return [...results, { role: "user", content: texts.length === parts.length ? texts.join("\n\n") : parts }];
}

function toPart(block: ContentBlock, media: Media): Part {
  if (block.type === "text") return { type: "text", text: block.text };
  const url = `data:${block.source.media_type};base64,${block.source.data}`;
  if (block.type === "image" && media.images) return { type: "image_url", image_url: { url } };
  if (block.type === "document" && media.documents)
    return { type: "file", file: { filename: "file.pdf", file_data: url } };
  return {
    type: "text",
    text: `[${block.type === "image" ? "An image" : "A PDF"} was left out: this model cannot read it.]`,
  };
}

/** Reasoning goes back only to the model that wrote it, in the form that it came in. */
function assistantMessage(blocks: AssistantBlock[], modelId: string): JsonObject {
  const message: JsonObject = { role: "assistant", content: textOf(blocks) || null };
  const thoughts = blocks.flatMap((block) => {
    const origin = block.type === "thinking" ? readSignature(block.signature) : undefined;
    return block.type === "thinking" && origin?.model === modelId ? [{ ...origin, text: block.thinking }] : [];
  });
  const details = thoughts.flatMap((thought) => thought.details ?? []);
  const field = thoughts.find((thought) => thought.field)?.field;
  if (details.length > 0) message.reasoning_details = details;
  else if (field) message[field] = thoughts.map(({ text }) => text).join("");

  const calls = blocks.filter((block) => block.type === "tool_use");
  if (calls.length === 0) return message;
  message.tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
    extra_content: thoughts.find(({ callExtras }) => callExtras?.[id])?.callExtras?.[id],
  }));
  return message;
}
