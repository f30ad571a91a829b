import { call, expect, say, test, type World } from "../support/fixture.ts";
import { anthropic, openai, serveAs } from "./support/providers.ts";
import { chatReply, closedAddress, inTurn, type Stub, stub } from "./support/stub.ts";

const ok = () => chatReply([{ content: "ok" }]);
const glob = (fields: object = {}) => ({
  tool_calls: [{ index: 0, function: { name: "Glob", arguments: { pattern: "*" } }, ...fields }],
});

function runOn(world: World, server: Stub, model: string, env: Record<string, string> = {}) {
  const addresses = {
    OPENAI_BASE_URL: `${server.url}/v1`,
    OPENROUTER_BASE_URL: `${server.url}/v1`,
    OLLAMA_HOST: new URL(server.url).host,
  };
  return world.run(["-p", "hi", "--model", model, "--output-format", "json"], { env: { ...addresses, ...env } });
}

test("whole calls with object arguments, a repeated id and finish_reason stop all run", async ({ world }) => {
  const twice = chatReply([glob({ id: "call_0" }), glob({ id: "functions.Glob:1" }), glob()]);
  const server = stub({ "/v1/chat/completions": inTurn(twice, chatReply([glob({ id: "call_0" })]), ok()) });

  const run = await runOn(world, server, "openai/m");

  const messages = server.chats()[2]?.messages as { tool_call_id?: string }[];
  const ids = messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
  expect(new Set(ids).size).toBe(4);
  expect(ids.join("")).toMatch(/^\w+$/);
  expect(run.json()).toMatchObject({
    result: "ok",
    usage: { input_tokens: expect.toSatisfy((count) => count > 1000) },
  });
  expect(server.seen.map(({ headers }) => headers.authorization ?? headers["x-api-key"]).filter(Boolean)).toEqual([]);
});

test("OpenRouter's reasoning details and a call's signature go back as they came", async ({ world }) => {
  const piece = (fields: object) => ({ type: "reasoning.text", index: 0, ...fields });
  const sealed = { type: "reasoning.encrypted", data: "sealed" };
  const thinking = chatReply([
    { reasoning: "Let me ", reasoning_details: [piece({ text: "Let me " })] },
    { reasoning: "look.", reasoning_details: [piece({ text: "look.", signature: "s" })] },
    { content: "Looking." },
    { ...glob({ id: "a", extra_content: { google: "signed" } }), reasoning_details: [sealed] },
  ]);
  const server = stub({ "/v1/chat/completions": inTurn(thinking, ok()) });

  await runOn(world, server, "openrouter/maker/m");

  expect(server.chats()[1]?.messages).toContainEqual({
    role: "assistant",
    content: "Looking.",
    reasoning_details: [piece({ text: "Let me look.", signature: "s" }), sealed],
    tool_calls: [expect.objectContaining({ id: "a", extra_content: { google: "signed" } })],
  });
});

test("a field that the server refuses is replaced or left out from then on", async ({ world }) => {
  const answer = inTurn(chatReply([glob()]), ok());
  const server = stub({
    "/v1/chat/completions": ({ body }) => {
      const refused = ["max_tokens", "stream_options"].find((field) => field in body);
      return refused
        ? Response.json({ error: { message: `Unsupported parameter: '${refused}'` } }, { status: 400 })
        : answer();
    },
  });

  const run = await runOn(world, server, "openai/m");

  expect([run.json().result, server.chats().length]).toEqual(["ok", 4]);
  expect(server.chats()[3]?.max_completion_tokens).toBe(8192);
});

test.for([
  [500, "tools param requires --jinja flag", "Start llama-server with --jinja"],
  [400, '"auto" tool choice requires --enable-auto-tool-choice', "Start vLLM with"],
  [400, "m does not support tools", "Choose a model that can call tools"],
] as const)("%i %s says how to start the server", async ([status, message, advice], { world }) => {
  const server = stub({ "/v1/chat/completions": Response.json({ error: { message } }, { status }) });

  const run = await runOn(world, server, "openai/m");

  expect([run.json().result, server.chats().length]).toEqual([expect.stringContaining(advice), 1]);
});

test.for([
  ["vLLM", { "/v1/models": { data: [{ id: "m", max_model_len: 40_000 }] } }],
  [
    "llama.cpp",
    { "/v1/models": { data: [{ id: "m" }] }, "/props": { default_generation_settings: { n_ctx: 40_000 } } },
  ],
  [
    "Ollama",
    {
      "/v1/models": { data: [{ id: "m:latest", owned_by: "library" }] },
      "/api/ps": { models: [{ name: "m:latest", context_length: 40_000 }] },
    },
  ],
] as const)("the context size of %s is learned", async ([, routes], { world }) => {
  const server = stub({ ...routes, "/v1/chat/completions": ok });

  const run = await runOn(world, server, "openai/m");

  expect(run.json().modelUsage).toMatchObject({ "openai/m": { contextWindow: 40_000, maxOutputTokens: 10_000 } });
  expect(run.stderr).toBe("");
});

test("Ollama's model is loaded to learn its window, which a larger setting cannot override", async ({ world }) => {
  const server = stub({
    "/api/show": { capabilities: ["tools"] },
    "/api/generate": { done: true },
    "/api/ps": inTurn({ models: [] }, { models: [{ name: "m:8b", context_length: 16_000 }] }),
    "/v1/chat/completions": ok,
  });

  const run = await runOn(world, server, "ollama/m:8b", { REIN_CONTEXT_WINDOW: "100000" });

  expect(run.json().modelUsage).toMatchObject({ "ollama/m:8b": { contextWindow: 16_000 } });
  expect(run.stderr).toContain("OLLAMA_CONTEXT_LENGTH");
});

test("an unknown window is asked for on Ollama, and assumed aloud elsewhere", async ({ world }) => {
  const server = stub({ "/v1/chat/completions": ok });

  const onOllama = await runOn(world, server, "ollama/m");
  expect([onOllama.code, server.chats()]).toEqual([1, []]);
  expect(onOllama.stdout + onOllama.stderr).toContain("Set REIN_CONTEXT_WINDOW");

  expect((await runOn(world, server, "openai/m")).stderr).toContain("assumes 32768 tokens");
});

test("a missing model, a stopped server and a missing key each name the next step", async ({ world }) => {
  const server = stub({ "/api/show": Response.json({ error: "model 'm' not found" }, { status: 404 }) });
  const stderrOf = async (model: string, env: Record<string, string>) =>
    (await world.run(["-p", "hi", "--model", model], { env })).stderr;

  expect(await stderrOf("ollama/m", { OLLAMA_HOST: server.url })).toContain("Run `ollama pull m`");
  expect(await stderrOf("ollama/m", { OLLAMA_HOST: await closedAddress() })).toMatch(/Cannot reach.*OLLAMA_HOST/);
  expect(await stderrOf("openai/m", {})).toContain("Set OPENAI_API_KEY");
});

test("a provider named in settings gets its own key, headers and prices only", async ({ world }) => {
  const model = await serveAs(world, openai, [say("ok")], { key: "lab-key" });
  const lab = { baseUrl: `${model.url}/v1`, apiKeyEnv: "LAB_KEY", headers: { "X-Team": "a" } };
  world.settings("rein", { providers: { lab: { ...lab, models: { m: { prices: { input: 1, output: 10 } } } } } });
  const others = {
    OPENAI_ORG_ID: "foreign",
    OPENAI_CUSTOM_HEADERS: "A: foreign",
    ANTHROPIC_CUSTOM_HEADERS: "B: foreign",
  };

  const run = await world.run(["-p", "hi", "--model", "lab/m", "--output-format", "json"], {
    env: { LAB_KEY: "lab-key", ...others },
  });

  expect(run.json().total_cost_usd).toBeCloseTo(200 / 1e6, 9);
  expect(model.lastRequest.headers["x-team"]).toBe("a");
  expect(JSON.stringify(model.lastRequest.headers)).not.toMatch(/foreign|test-key|scripted-key/);
});

test("a conversation moves from Claude to a chat server and back", async ({ world }) => {
  const looking = (thinking: string, id?: string) => ({
    thinking,
    calls: [{ name: "Glob", input: { pattern: "*" }, id }],
  });
  const claude = await serveAs(world, anthropic, [looking("Claude thinks."), say("one"), say("three")]);
  const chat = await serveAs(world, openai, [looking("The other thinks.", "functions.Glob:0"), say("two")]);

  await world.run(["-p", "first", "--model", "opus"]);
  await world.run(["-p", "second", "--continue", "--model", "openai/m"]);
  const run = await world.run(["-p", "third", "--continue", "--model", "opus"]);

  expect(run.stdout).toBe("three\n");
  expect([chat.results().length, claude.results().length]).toEqual([2, 2]);
  expect(chat.lastRequest.raw).toContain('"reasoning_content":"The other thinks."');
  expect(chat.lastRequest.raw).not.toContain("Claude thinks.");
  expect(claude.lastRequest.raw).not.toContain("The other thinks.");
});

test("permissions hold on a chat server", async ({ world }) => {
  const model = await serveAs(world, openai, [call("Write", { file_path: world.path("a"), content: "x" }), say("ok")]);

  await world.run(["-p", "hi"]);

  expect([world.exists("a"), model.results()[0]?.text]).toEqual([false, expect.stringMatching(/^Error: /)]);
});

test("a long conversation is kept inside a small local window", async ({ world }) => {
  const window = 16_384;
  world.write({
    "big.txt": Array.from({ length: 150 }, (_, line) => `line ${line} of a file that fills the window`).join("\n"),
  });
  let reads = 0;
  const model = await serveAs(
    world,
    openai,
    () => {
      return reads++ < 15
        ? call("Read", { file_path: world.path("big.txt"), offset: reads }, { text: "Reading." })
        : say("done");
    },
    { window },
  );

  const run = await world.run(["-p", "read"], { env: { REIN_CONTEXT_WINDOW: String(window) } });

  expect([run.stdout, model.faults]).toEqual(["done\n", []]);
  expect(model.results().reduce((sum, { text }) => sum + text.length / 4, 0)).toBeGreaterThan(window);
});

test("a budget on a model without a price comes with a warning", async ({ world }) => {
  await serveAs(world, openai, [say("ok")]);

  const run = await world.run(["-p", "hi", "--max-budget-usd", "1"]);

  expect(run.stderr).toContain("the budget cannot count it");
});
