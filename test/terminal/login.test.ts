import { AWS_KEYS, bedrockWire } from "../providers/support/bedrock-wire.ts";
import { NO_METADATA } from "../providers/support/providers.ts";
import { stub } from "../providers/support/stub.ts";
import { expect, say, test } from "../support/fixture.ts";
import { IDLE, open, READY, run } from "./support.ts";

async function firstRun(world, key, firstField) {
  delete world.env.ANTHROPIC_API_KEY;
  const terminal = world.terminal([], { env: NO_METADATA });
  await terminal.waitFor(READY);
  terminal.press(key);
  await terminal.waitFor(`❯ ${firstField}`);
  return terminal;
}

test("a cloud provider is set up on one screen, which insists on what is required", async ({ world }) => {
  const model = await world.serve([say("hello from the cloud")], { wire: bedrockWire, key: AWS_KEYS.id });
  Object.assign(world.env, { AWS_ACCESS_KEY_ID: AWS_KEYS.id, AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret });
  const terminal = await firstRun(world, "2", "region");
  await run(terminal, `\t\t${model.url}`, new RegExp(`❯ region.*${model.url}`, "s"));
  await run(terminal, "eu-west-1", IDLE);

  await run(terminal, "hi", "hello from the cloud");
});

test("a local server's models are listed, it gets no key but its own, and /model asks it again", async ({ world }) => {
  const server = stub({ "/v1/models": { data: [{ id: "qwen" }, { id: "llama" }] } });
  const other = stub({ "/models": { data: [] } });
  Object.assign(world.env, { OPENAI_API_KEY: "for-another-server", OPENAI_BASE_URL: other.url });
  const terminal = await firstRun(world, "9", "base URL");
  await run(terminal, "nonsense", /the base URL is not a web address.*❯ base URL +nonsense/s);
  terminal.press("C-u");
  await run(terminal, `${server.url}/v1`, /qwen.*llama/s);
  expect(server.seen.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  await run(terminal, "lla", IDLE);

  expect(await run(terminal, "/model", "More…")).not.toContain("opus");
  await run(terminal, "More", "local/qwen");
  await run(terminal, "qwen", "The model is qwen");
});

test("Ollama needs only its address", async ({ world }) => {
  const server = stub({
    "/v1/models": { data: [{ id: "qwen3:8b" }] },
    "/api/show": { parameters: "num_ctx 65536" },
    "/api/generate": {},
  });
  const terminal = await firstRun(world, "8", "base URL");
  await run(terminal, server.url, "qwen3:8b");

  await run(terminal, "", /rein \d.*qwen3:8b.*Ask anything/s);
});

async function logIn(terminal, url, expected) {
  await run(terminal, "/login", "Where should rein get its model?");
  terminal.press("1");
  await terminal.waitFor("API key");
  await run(terminal, `second-key\t${url}\tsonnet`, expected);
}

test("/login moves a running conversation to the new key", async ({ world }) => {
  const model = await world.serve([say("the new key works")], { key: "second-key" });
  delete world.env.ANTHROPIC_API_KEY;
  const profiles = { anthropic: { provider: "anthropic", apiKey: "first-key", baseUrl: model.url } };
  world.write({ "~/.rein/credentials.json": { version: 1, active: "anthropic", profiles } });
  const terminal = world.terminal();
  await terminal.waitFor(IDLE);
  await logIn(terminal, model.url, "Saved. The model is Sonnet");

  await run(terminal, "hello", "the new key works");
});

test("/login says when a key in the environment comes first", async ({ world }) => {
  const { terminal, model } = await open(world);

  await logIn(terminal, model.url, "but ANTHROPIC_API_KEY comes first");
});
