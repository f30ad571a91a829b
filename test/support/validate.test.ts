import { expect, test } from "vitest";
import { parseJson, validate } from "./model/validate.ts";

const user = (...content) => ({ role: "user", content });
const assistant = (...content) => ({ role: "assistant", content });
const system = (...content) => ({ role: "system", content });
const text = (value, extra = {}) => ({ type: "text", text: value, ...extra });
const use = (id, extra = {}) => ({ type: "tool_use", id, name: "Read", input: {}, ...extra });
const result = (id, extra = {}) => ({ type: "tool_result", tool_use_id: id, content: "ok", ...extra });
const tool = (name, extra = {}) => ({ name, input_schema: { type: "object" }, ...extra });
const cached = (ttl) => ({ cache_control: { type: "ephemeral", ttl } });
const thinking = { type: "thinking", thinking: "", signature: "s" };
const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };
const found = { type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: [] };
const hi = user(text("hi"));
const history = (...messages) => ({ messages: [hi, ...messages] });

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const png = (width) => new Bun.Image(Buffer.from(PIXEL, "base64")).resize(width, 1).png().toBase64();
const image = (data, media_type = "image/png") => ({ type: "image", source: { type: "base64", media_type, data } });
const [wide, tooWide] = [await png(2001), await png(8001)];

function check(overrides) {
  const raw = JSON.stringify({ model: "claude-opus-5-6", max_tokens: 2000, messages: [hi], ...overrides });
  return Promise.try(() => validate(parseJson(raw), { betas: [], resumesPause: false }));
}

test.for([
  ["results in any order, then text", history(assistant(use("a"), use("b")), user(result("b"), result("a")), hi)],
  ["a system message after results", history(assistant(thinking, use("a")), user(result("a")), system(text("x")))],
  ["a finished server call", history(assistant(search, found, text("x")), hi)],
  ["an unknown block", history(assistant({ type: "future", data: 1 }), hi)],
  ["a whole surrogate pair and an escape as text", history(user(text("😀 \\ud83d")))],
  ["1h before 5m", { system: [text("x", cached("1h"))], ...cached() }],
  ["one wide image", history(user(image(wide)))],
  [
    "a budget on an old model",
    { model: "claude-haiku-4-5-20251001", thinking: { type: "enabled", budget_tokens: 1024 } },
  ],
  ["sampling on another maker's model", { model: "qwen", temperature: 0 }],
])("accepts %s", async ([, overrides]) => {
  await expect(check(overrides)).resolves.toBeUndefined();
});

test.for([
  ["ids were found without", history(assistant(use("a")), hi)],
  ["ids were found without", history(assistant(use("a"), use("b")), user(result("a")))],
  ["ids were found without", history(assistant(use("a")), user(text("first"), result("a")))],
  ["must follow", history(assistant(use("a")), system(text("x")), user(result("a")))],
  ["ids were found without", history(assistant(search), hi)],
  ["unexpected `tool_use_id`", history(user(result("a")))],
  ["unexpected `tool_use_id`", history(assistant(found), hi)],
  ["unexpected `tool_use_id`", history(assistant(search), user(result("srvtoolu_1")))],
  ["ids must be unique", history(assistant(use("a")), user(result("a")), assistant(use("a")), user(result("a")))],
  ["must have a single result", history(assistant(use("a")), user(result("a"), result("a")))],
  ["should match pattern", history(assistant(use("a:1")), user(result("a:1")))],
  ["valid dictionary", history(assistant(use("a", { input: [] })), user(result("a")))],
  ["cannot be empty", history(assistant(use("a")), user(result("a", { content: "", is_error: true })))],
  ["cannot both", history(assistant(use("a")), user(result("a", { status: "running", is_error: false })))],
  ["must be non-empty", history(user(text("")))],
  ["non-whitespace", history(assistant(use("a")), user(result("a", { content: [text(" \n")] })))],
  ["non-empty content", history(assistant(), hi)],
  ["no low surrogate", history(user(text("cut \ud83d")))],
  ["prefill", history(assistant(text("x")))],
  ["final block", history(assistant(thinking), hi)],
  ["signature", history(assistant({ ...thinking, signature: "" }, text("x")), hi)],
  ["must follow", { messages: [system(text("x")), hi] }],
  ["must precede", history(system(text("x")), hi)],
  ["not supported on this model", { ...history(system(text("x"))), model: "claude-sonnet-4-6" }],
  ["Found 5", { system: Array(4).fill(text("x", cached())), ...cached() }],
  ["must not come after", { tools: [tool("a", cached())], system: [text("x", cached("1h"))] }],
  ["cache_control: Extra inputs", history(assistant({ ...thinking, ...cached() }, text("x")), hi)],
  ["deferred tool", { tools: [tool("a"), tool("b", { defer_loading: true, ...cached() })] }],
  ["cannot be deferred", { tools: [tool("a", { defer_loading: true })] }],
  ["`temperature`", { temperature: 0 }],
  ["max_tokens: 200000", { max_tokens: 200_000 }],
  ["thinking.type.enabled", { model: "claude-opus-4-7", thinking: { type: "enabled", budget_tokens: 1024 } }],
  ["thinking.type.adaptive", { model: "claude-haiku-4-5", thinking: { type: "adaptive" } }],
  ["thinking.type.disabled", { thinking: { type: "disabled" } }],
  ["must be greater", { model: "claude-haiku-4-5", thinking: { type: "enabled", budget_tokens: 2000 } }],
  ["block_binding", { thinking: { type: "adaptive", block_binding: {} } }],
  ["tool_choice", { tools: [tool("a")], tool_choice: { type: "any" } }],
  ["should match pattern", { tools: [tool("a.b")] }],
  ["names must be unique", { tools: [tool("a"), tool("a")] }],
  ["top level", { tools: [tool("a", { input_schema: { type: "object", anyOf: [] } })] }],
  [
    "'x' not found",
    history(assistant(use("a")), user(result("a", { content: [{ type: "tool_reference", tool_name: "x" }] }))),
  ],
  ["text.origin: Extra inputs", history(user(text("x", { origin: "hook" })))],
  ["uuid: Extra inputs", history({ ...hi, uuid: "1" })],
  ["mode: Extra inputs", { mode: "plan" }],
  ["does not match the provided media type", history(user(image(PIXEL, "image/jpeg")))],
  ["Could not process image", history(user(image("AAAA")))],
  ["8000 pixels", history(user(image(tooWide)))],
  ["2000 pixels", history(user(image(wide), ...Array(20).fill(image(PIXEL))))],
])("rejects case %#: %s", async ([message, overrides]) => {
  await expect(check(overrides)).rejects.toThrow(message);
});
