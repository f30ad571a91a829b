import Anthropic from "@anthropic-ai/sdk";
import { call, calls, expect, httpError, say, test, textOf, until } from "./fixture.ts";

const hello = { model: "claude-opus-5-6", max_tokens: 1000, messages: [{ role: "user", content: "hello" }] };
const user = (content) => ({ role: "user", content });
const mark = (text) => ({ type: "text", text, cache_control: { type: "ephemeral" } });
const client = (model, apiKey = "key") => new Anthropic({ baseURL: model.url, apiKey, authToken: null, maxRetries: 0 });
const stream = (model, body = {}, options = {}) => client(model).messages.stream({ ...hello, ...body }, options);
const send = (model, body, options) => stream(model, body, options).finalMessage();

test("the SDK reassembles thinking, text and calls from small deltas", async ({ world }) => {
  const reply = calls(call("Read", { path: "😀" }), call("Glob"), { thinking: "hm", text: "é😀 ok", deltaSize: 1 });
  const model = await world.serve([reply, say("done")]);
  const first = await send(model);
  expect(first).toMatchObject({
    stop_reason: "tool_use",
    content: [{ thinking: "hm" }, { text: "é😀 ok" }, { name: "Read", input: { path: "😀" } }, { name: "Glob" }],
  });
  const results = first.content
    .slice(2)
    .map(({ id, name }) => ({ type: "tool_result", tool_use_id: id, content: name, is_error: name === "Glob" }));
  const messages = [...hello.messages, { role: "assistant", content: first.content }, user(results)];
  expect((await client(model).messages.create({ ...hello, messages })).content).toEqual([
    { type: "text", text: "done" },
  ]);
  expect(model.results()).toMatchObject([
    { text: "Read", isError: false },
    { text: "Glob", isError: true },
  ]);
  expect(textOf(model.lastRequest)).toBe("hello\né😀 ok\nRead\nGlob");
});

test("scripted failures reach the client, and only running out is a fault", async ({ world }) => {
  const script = [
    httpError(429, "slow down", { "retry-after": "3" }),
    say("a", { streamError: { after: 2 } }),
    say("a", { endAfter: 3 }),
  ];
  const model = await world.serve(script, { allowFaults: /no reply left/ });
  const limited = await send(model).catch((error) => error);
  expect([limited.status, limited.headers.get("retry-after")]).toEqual([429, "3"]);
  await expect(send(model)).rejects.toThrow("overloaded_error");
  await expect(send(model)).rejects.toThrow();
  await expect(send(model)).rejects.toThrow("no reply left");
  expect(model.faults).toHaveLength(1);
});

test("a cut delivers its events, then drops the connection", async ({ world }) => {
  const text = Promise.withResolvers();
  const model = await world.serve([say("partial", { cutAfter: 3, resume: text.promise })]);
  const cut = stream(model).on("text", text.resolve);
  await expect(cut.finalMessage()).rejects.toThrow();
  expect(await text.promise).toBe("partial");
  expect(model.lastRequest.aborted).toBe(false);
});

test("a stall holds until it is resumed, or the client hangs up", async ({ world }) => {
  const gate = Promise.withResolvers();
  const model = await world.serve([say("a", { stallAfter: 3, resume: gate.promise }), say("b", { stallAfter: 3 })]);
  expect(await stream(model).on("text", gate.resolve).finalText()).toBe("a");
  const stalled = stream(model).on("text", () => stalled.abort());
  await expect(stalled.finalMessage()).rejects.toThrow("aborted");
  await until(() => model.lastRequest.aborted);
  expect(model.request(0).aborted).toBe(false);
});

test("a required key is checked", async ({ world }) => {
  const model = await world.serve([say("a")], { key: "key", allowFaults: /x-api-key/ });
  await expect(client(model, "wrong").messages.create(hello)).rejects.toMatchObject({ status: 401 });
  expect((await send(model)).stop_reason).toBe("end_turn");
});

test("only a paused reply may end the messages", async ({ world }) => {
  const model = await world.serve([say("wait", { stop: "pause_turn" }), say("done")], { allowFaults: /prefill/ });
  await send(model);
  const endingWith = (content) => ({ messages: [...hello.messages, { role: "assistant", content }] });
  await expect(send(model, endingWith("other"))).rejects.toThrow("prefill");
  expect((await send(model, endingWith("wait"))).stop_reason).toBe("end_turn");
});

test("signed thinking is bound to all that came before it", async ({ world }) => {
  const model = await world.serve(() => say("ok", { thinking: "hm" }), { signed: true, allowFaults: /thinking/ });
  const messages = [user("one")];
  for (const next of ["two", "three", "four"]) {
    messages.push({ role: "assistant", content: (await send(model, { messages })).content }, user(next));
  }
  const without = (index) => messages.with(index, { role: "assistant", content: "ok" });
  const edited = messages.with(1, {
    role: "assistant",
    content: [{ ...messages[1].content[0], thinking: "x" }, mark("ok")],
  });
  const bound = "bound to a different conversation";

  await send(model, { messages: messages.with(0, user([mark("one")])) });
  await send(model, { messages: without(1) });
  await send(model, { messages, system: "new", model: "claude-sonnet-5-6" });
  await expect(send(model, { messages: without(3) })).rejects.toThrow(bound);
  await expect(send(model, { messages, system: "new" })).rejects.toThrow(bound);
  await expect(send(model, { messages: messages.with(0, user("1")) })).rejects.toThrow(bound);
  await expect(send(model, { messages: edited })).rejects.toThrow("cannot be modified");

  const thinking = { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } };
  const headers = { "anthropic-beta": "thinking-binding-controls-2026-08-01" };
  await send(model, { messages, system: "new", thinking }, { headers });
});

test("the cache is read within 20 blocks of a breakpoint, and the window is enforced", async ({ world }) => {
  const model = await world.serve(() => say("ok"), { window: 5000, retain: false, allowFaults: /too long/ });
  const long = "x".repeat(8000);
  const usage = async (content) => (await send(model, { messages: [user(content)] })).usage;
  const after = (count) => [
    ...[long, ...Array(count - 1).fill("y")].map((text) => ({ type: "text", text })),
    mark("z"),
  ];

  expect(await usage([mark("short")])).toMatchObject({ cache_creation_input_tokens: 0, input_tokens: 8 });
  expect(await usage([mark(long)])).toMatchObject({ cache_creation_input_tokens: 2007, input_tokens: 0 });
  expect((await usage(after(20))).cache_read_input_tokens).toBe(2007);
  expect((await usage(after(21))).cache_read_input_tokens).toBe(0);
  await expect(usage(long.repeat(3))).rejects.toThrow("prompt is too long: 6007 tokens > 5000 maximum");
  expect(model.request(1)).toMatchObject({ raw: "", usage: { cache_creation_input_tokens: 2007 } });
});
