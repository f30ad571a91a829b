import {
  type Entry,
  type JsonObject,
  noUsage,
  type ReplyDraft,
  type ResultDraft,
  type ToolOutcome,
  type TurnEnd,
  textBlock,
  textOf,
} from "@rein/core";
import { systemMessage } from "./wire.ts";

/** One line for each block. The last one has the entry's id, which `--resume-session-at` takes. */
export function replyMessages(entry: Entry<ReplyDraft>, withText: boolean): JsonObject[] {
  const blocks = entry.message.content.filter((block) => withText || block.type === "tool_use");
  return blocks.map((block, index) => ({
    type: "assistant",
    message: { ...entry.message, content: [block], stop_reason: null },
    request_id: entry.requestId,
    aborted: entry.message.stop_reason === null || undefined,
    timestamp: entry.timestamp,
    uuid: index === blocks.length - 1 ? entry.uuid : undefined,
  }));
}

/** The structured value can be far larger than what the model sees, and some clients refuse a long line. */
export function toolResultMessage(
  { message, uuid, timestamp }: Entry<ResultDraft>,
  outcome: ToolOutcome | undefined,
  maxBytes: number,
): JsonObject {
  const bare = { type: "user", message, uuid, timestamp };
  const full = { ...bare, tool_use_result: outcome?.output?.() ?? message.content[0].content };
  return Buffer.byteLength(JSON.stringify(full)) <= maxBytes ? full : bare;
}

export function denialMessage({ name, result }: ToolOutcome): JsonObject {
  const fields = { tool_name: name, tool_use_id: result.tool_use_id, message: textOf(result.content) };
  return systemMessage("permission_denied", fields);
}

/** Clients learn the kind of a failed request from an assistant line. It is no part of the conversation. */
export function apiErrorMessage({ message, apiError }: TurnEnd, model: string): JsonObject {
  return {
    type: "assistant",
    message: {
      id: crypto.randomUUID(),
      type: "message",
      role: "assistant",
      model,
      content: [textBlock(message)],
      stop_reason: null,
      usage: noUsage(),
    },
    error: apiError?.kind,
    parent_tool_use_id: null,
  };
}
