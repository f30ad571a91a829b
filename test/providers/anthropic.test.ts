import { call, expect, httpError, say, test } from "../support/fixture.ts";
import { closedAddress } from "./support/stub.ts";

const NO_KEY = { ANTHROPIC_API_KEY: undefined };
const ADAPTIVE = { type: "adaptive", display: "summarized" };
const COUNTING_HELPER = "echo x >> ~/runs; echo key-$(wc -l < ~/runs)";

test("a key, a token, custom headers and betas go in their own headers", async ({ world }) => {
  const env = { ANTHROPIC_API_KEY: " key\r\n", ANTHROPIC_CUSTOM_HEADERS: "X-Team: a: b\r\n\r\nanthropic-beta: two" };
  const withKey = await world.ask("hi", [say("ok")], { env, args: ["--betas", "one"] });
  const withToken = await world.ask("hi", [say("ok")], { env: { ...NO_KEY, ANTHROPIC_AUTH_TOKEN: "token" } });

  const { headers } = withKey.model.lastRequest;
  expect(headers).toMatchObject({ "x-api-key": "key", "x-team": "a: b", "anthropic-beta": "one,two" });
  expect(headers.authorization).toBeUndefined();
  expect(withToken.model.lastRequest.headers.authorization).toBe("Bearer token");
  expect(withToken.model.lastRequest.headers["x-api-key"]).toBeUndefined();
});

test("the SDK takes nothing from the process that settings have cancelled", async ({ world }) => {
  world.settings("user", {
    env: { ANTHROPIC_API_KEY: "from-settings", ANTHROPIC_CUSTOM_HEADERS: "", ANTHROPIC_AUTH_TOKEN: "" },
  });
  const env = { ANTHROPIC_CUSTOM_HEADERS: "X-Old: stale", ANTHROPIC_AUTH_TOKEN: "stale", ANTHROPIC_LOG: "debug" };

  const { stdout, stderr, model } = await world.ask("hi", [say("ok")], { env, key: "from-settings" });

  expect([stdout, stderr]).toEqual(["ok\n", ""]);
  expect(JSON.stringify(model.lastRequest.headers)).not.toContain("stale");
});

test("apiKeyHelper runs once, and again when its key is refused", async ({ world }) => {
  world.settings("user", { apiKeyHelper: COUNTING_HELPER });

  const { model } = await world.ask("hi", [call("Glob", { pattern: "*" }), httpError(401), say("ok")], { env: NO_KEY });

  expect(model.requests.map(({ headers }) => headers["x-api-key"])).toEqual(["key-1", "key-1", "key-2"]);
  expect(model.lastRequest.headers.authorization).toBe("Bearer key-2");
});

test("a failing apiKeyHelper is named with its message", async ({ world }) => {
  world.settings("user", { apiKeyHelper: "echo vault is locked >&2; exit 3" });

  const run = await world.run(["-p", "hi"], { env: NO_KEY });

  expect([run.stdout, run.code]).toEqual([expect.stringContaining("status 3 (vault is locked)"), 1]);
});

test("a proxy in settings is used, unless NO_PROXY there excludes the host", async ({ world }) => {
  const proxy = await world.serve([say("through the proxy")]);
  const server = await world.serve([say("direct")]);

  world.settings("user", { env: { HTTP_PROXY: proxy.url } });
  expect((await world.run(["-p", "hi"])).stdout).toBe("through the proxy\n");
  expect(proxy.lastRequest.path).toBe(`${server.url}/v1/messages`);

  world.settings("user", { env: { NO_PROXY: "127.0.0.1" } });
  expect((await world.run(["-p", "hi"], { env: { HTTP_PROXY: await closedAddress() } })).stdout).toBe("direct\n");
});

test.for([
  [["--model", "sonnet[1m]"], {}, { model: "claude-sonnet-5-6", max_tokens: 64_000, thinking: ADAPTIVE }],
  [
    [],
    { ANTHROPIC_MODEL: "haiku", ANTHROPIC_DEFAULT_HAIKU_MODEL: "team/small" },
    { model: "team/small", max_tokens: 32_000 },
  ],
  [["--model", "anthropic/claude-opus-5.5"], {}, { model: "anthropic/claude-opus-5.5", thinking: ADAPTIVE }],
  [["--model", "claude-opus-4-6", "--effort", "xhigh"], {}, { output_config: { effort: "high" } }],
  [
    [],
    { MAX_THINKING_TOKENS: "0", CLAUDE_CODE_MAX_OUTPUT_TOKENS: "999999" },
    { thinking: ADAPTIVE, max_tokens: 128_000 },
  ],
  [
    ["--model", "claude-haiku-4-5"],
    { MAX_THINKING_TOKENS: "10" },
    { thinking: { type: "enabled", budget_tokens: 1024 } },
  ],
  [
    ["--model", "claude-sonnet-5-5"],
    { MAX_THINKING_TOKENS: "0", CLAUDE_CODE_EFFORT_LEVEL: "max" },
    { thinking: { type: "between_tools" }, output_config: { effort: "high" } },
  ],
] as const)("%j with %j is fitted to the model", async ([args, env, body], { world }) => {
  const { model } = await world.ask("hi", [say("ok")], { args: [...args], env });

  expect(model.lastRequest.body).toMatchObject(body);
});

test("[1m] on a model with a shorter window asks for the long one", async ({ world }) => {
  const { model } = await world.ask("hi", [say("ok")], { args: ["--model", "claude-sonnet-4-5[1m]"] });

  expect(model.lastRequest.body.model).toBe("claude-sonnet-4-5");
  expect(model.lastRequest.headers["anthropic-beta"]).toContain("context-1m");
});

test("availableModels refuses others, and replaces the default", async ({ world }) => {
  world.settings("managed", { availableModels: ["sonnet"] });

  const refused = await world.run(["-p", "hi", "--model", "opus"]);
  const { model } = await world.ask("hi", [say("ok")]);

  expect([refused.stderr, refused.code]).toEqual([expect.stringContaining("rules out claude-opus-5-6"), 1]);
  expect(model.lastRequest.body.model).toBe("claude-sonnet-5-6");
});

test("the cost counts each kind of token, a long prompt's tier and web searches", async ({ world }) => {
  const usage = {
    input_tokens: 1000,
    output_tokens: 2000,
    cache_read_input_tokens: 100_000,
    cache_creation_input_tokens: 3000,
    cache_creation: { ephemeral_5m_input_tokens: 2000, ephemeral_1h_input_tokens: 1000 },
    server_tool_use: { web_search_requests: 2 },
  };

  const run = await world.ask("hi", [say("ok", { usage })], { args: ["--model", "haiku", "--output-format", "json"] });

  expect(run.json().total_cost_usd).toBeCloseTo((5 * (100 + 1000 + 1000 + 250 + 200)) / 1e6 + 0.02, 8);
});

test("a reply of 100,000 deltas arrives whole", async ({ world }) => {
  const text = "0123456789".repeat(10_000);

  const run = await world.ask("hi", [say(text, { deltaSize: 1 })]);

  expect(run.stdout === `${text}\n`).toBe(true);
});

test("the key from apiKeyHelper is masked in what tools print", async ({ world }) => {
  world.write({ "notes.txt": "plain-words-from-the-vault\n" });
  world.settings("user", { apiKeyHelper: "cat notes.txt" });

  const { model } = await world.ask("hi", [call("Read", { file_path: world.path("notes.txt") }), say("ok")], {
    env: NO_KEY,
  });

  expect(model.lastRequest.headers["x-api-key"]).toBe("plain-words-from-the-vault");
  expect(model.lastRequest.raw).not.toContain("plain-words-from-the-vault");
});
