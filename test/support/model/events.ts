import type { AssistantMessage, Block } from "./messages.ts";
import type { Reply } from "./script.ts";

export interface StreamEvent {
  type: string;
  index?: number;
  message?: Omit<AssistantMessage, "stop_reason"> & { stop_reason: null };
  content_block?: Block;
  delta?: Record<string, unknown>;
  [field: string]: unknown;
}

/** The Messages stream for a reply: `message_start`, then start, deltas and stop for each block, then two closing events. */
export function eventsOf(message: AssistantMessage, reply: Reply): StreamEvent[] {
  const { content, stop_reason, stop_sequence, stop_details, usage } = message;
  const opening = { ...message, content: [], stop_reason: null, stop_details: null };
  const firstCall = content.length - (reply.calls?.length ?? 0);
  const events: StreamEvent[] = [
    { type: "message_start", message: { ...opening, usage: { ...usage, output_tokens: 1 } } },
    ...content.flatMap((block, index) => {
      const [empty, deltas] = split(block, reply.deltaSize, reply.calls?.[index - firstCall]?.rawInput);
      return [
        { type: "content_block_start", index, content_block: empty },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details }, usage },
    { type: "message_stop" },
  ];
  if (!reply.streamError) return events;
  const { after, type = "overloaded_error", message: text = "Overloaded" } = reply.streamError;
  return [...events.slice(0, after), { type: "error", error: { type, message: text } }];
}

/** A block as it starts, and the deltas that fill it. */
function split(
  block: Block,
  size: number | undefined,
  rawInput: string | undefined,
): [Block, Record<string, unknown>[]] {
  const deltas = (type: string, field: string, whole = ""): Record<string, unknown>[] =>
    pieces(whole, size).map((piece) => ({ type, [field]: piece }));
  switch (block.type) {
    case "text": {
      const { citations, ...plain } = block;
      const cited = Array.isArray(citations)
        ? citations.map((citation) => ({ type: "citations_delta", citation }))
        : [];
      return [{ ...plain, text: "" }, [...cited, ...deltas("text_delta", "text", block.text)]];
    }
    case "thinking":
      return [
        { ...block, thinking: "", signature: "" },
        [
          ...deltas("thinking_delta", "thinking", block.thinking),
          { type: "signature_delta", signature: block.signature },
        ],
      ];
    case "tool_use":
    case "server_tool_use":
      return [
        { ...block, input: {} },
        deltas("input_json_delta", "partial_json", rawInput ?? JSON.stringify(block.input)),
      ];
    default:
      return [block, []];
  }
}

function pieces(text: string, size: number | undefined): string[] {
  if (!size) return text ? [text] : [];
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}
