import type { StreamEvent } from "@rein/core";
import { noUsage } from "@rein/core";
import { expect, test } from "vitest";
import { ReplyBuilder } from "./reply.ts";

function build(...events: object[]) {
  const builder = new ReplyBuilder();
  const start = {
    type: "message_start",
    message: { id: "m", usage: { input_tokens: 5, cache_read_input_tokens: null } },
  };
  for (const event of [start, ...events]) builder.add(event as StreamEvent);
  return builder;
}

const open = (index: number, block: object) => ({
  type: "content_block_start",
  index,
  content_block: Object.freeze(block),
});
const extend = (index: number, delta: object) => ({ type: "content_block_delta", index, delta });
const STOP = { type: "message_stop" };

test("nulls never replace counts, and unknown events and blocks do no harm", () => {
  const last = { type: "message_delta", delta: {}, usage: { input_tokens: null, output_tokens: 7 } };

  const { message } = build({ type: "news" }, open(0, { type: "hologram", depth: 3 }), last, STOP);

  expect(message?.usage).toEqual({ ...noUsage(), input_tokens: 5, output_tokens: 7 });
  expect(message?.content).toEqual([{ type: "hologram", depth: 3 }]);
});

test.for(["[1]", "null", '{"a":', '"text"'])("the arguments %s are malformed", (json) => {
  const call = open(0, { type: "tool_use", id: "t", name: "A", input: {} });

  const { message, malformedCalls } = build(call, extend(0, { type: "input_json_delta", partial_json: json }), STOP);

  expect(message?.content).toEqual([{ type: "tool_use", id: "t", name: "A", input: {} }]);
  expect(malformedCalls?.t).toContain(json);
});

test("an interrupt keeps the text so far, and no unfinished thinking", () => {
  const builder = build(
    open(0, { type: "text", text: "" }),
    extend(0, { type: "text_delta", text: "So far" }),
    open(1, { type: "thinking", thinking: "unsigned" }),
  );

  expect(builder.interrupted()).toMatchObject({ content: [{ type: "text", text: "So far" }], stop_reason: null });
});

test("blocks that start without their empty fields are filled as usual", () => {
  const builder = new ReplyBuilder();
  builder.add({ type: "message_start", message: { id: "m", model: "x" } });
  for (const [index, [content_block, delta]] of [
    [{ type: "thinking" }, { type: "thinking_delta", thinking: "Hm." }],
    [
      { type: "text", text: null },
      { type: "text_delta", text: "Hi." },
    ],
    [
      { type: "tool_use", id: "t", name: "Glob" },
      { type: "input_json_delta", partial_json: '{"pattern": "*"}' },
    ],
  ].entries()) {
    builder.add({ type: "content_block_start", index, content_block });
    builder.add({ type: "content_block_delta", index, delta });
  }
  builder.add({ type: "message_stop" });

  expect(builder.message.content).toEqual([
    { type: "thinking", thinking: "Hm.", signature: "" },
    { type: "text", text: "Hi." },
    { type: "tool_use", id: "t", name: "Glob", input: { pattern: "*" } },
  ]);
});
