import { type Block, blocksOf, type Message } from "./messages.ts";
import type { RecordedRequest } from "./script.ts";

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
  content: Block[];
}

/** All text of a request's messages (not its system prompt), of one message, or of some content. */
export function textOf(source: RecordedRequest | Message | string | Block[] | undefined): string {
  if (typeof source === "object" && !Array.isArray(source)) {
    return "role" in source ? textOf(source.content) : source.body.messages.map(textOf).join("\n");
  }
  return blocksOf(source)
    .flatMap((block) => (block.type === "tool_result" ? textOf(block.content) : (block.text ?? [])))
    .join("\n");
}

export function systemOf(request: RecordedRequest): string {
  return textOf(request.body.system);
}

/** The text that follows the last assistant message: what this request adds. */
export function newTextOf(request: RecordedRequest): string {
  const { messages } = request.body;
  return messages
    .slice(messages.findLastIndex((message) => message.role === "assistant") + 1)
    .map(textOf)
    .join("\n");
}

export function toolNamesOf(request: RecordedRequest): string[] {
  return (request.body.tools ?? []).map((tool) => tool.name);
}

export function resultsOf(request: RecordedRequest): ToolResult[] {
  return request.body.messages
    .flatMap((message) => blocksOf(message.content))
    .filter((block) => block.type === "tool_result")
    .map((block) => ({
      id: block.tool_use_id ?? "",
      text: textOf(block.content),
      isError: block.is_error === true,
      content: blocksOf(block.content),
    }));
}
