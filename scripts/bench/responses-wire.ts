import { type Block, type Message, messagesWire, type Wire } from "../../test/support/index.ts";
import type { StreamEvent } from "../../test/support/model/events.ts";

interface Item {
  type?: string;
  call_id?: string;
  name?: string;
  output?: unknown;
}

/** As much of the Responses API as it takes to time Codex: calls, their results, and text in one piece. */
export const responsesWire: Wire = {
  ...messagesWire,
  decode({ raw }) {
    const { model, input }: { model: string; input: Item[] } = JSON.parse(raw);
    const messages: Message[] = [{ role: "user", content: "The prompt" }, ...input.flatMap(messagesOf)];
    const tools = [{ name: "exec_command", input_schema: { type: "object" } }];
    return { body: { model, max_tokens: 1000, stream: true, tools, messages }, betas: [] };
  },
  encodeStream(events, request) {
    const response = { id: `resp_${request.index}`, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } };
    const items = events.flatMap((event, index) => itemsOf(event, events[index - 1]?.content_block));
    const translated = [
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ];
    return messagesWire.encodeStream(translated, request);
  },
};

function messagesOf({ type, call_id: id, name, output }: Item): Message[] {
  if (type === "function_call") return [{ role: "assistant", content: [{ type: "tool_use", id, name, input: {} }] }];
  if (type !== "function_call_output") return [];
  return [{ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: JSON.stringify(output) }] }];
}

function itemsOf({ delta }: StreamEvent, block: Block | undefined): object[] {
  if (!block || !delta) return [];
  return block.type === "tool_use"
    ? [{ type: "function_call", call_id: block.id, name: block.name, arguments: delta.partial_json }]
    : [{ type: "message", role: "assistant", content: [{ type: "output_text", text: delta.text }] }];
}
