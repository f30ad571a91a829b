import { statSync } from "node:fs";
import { call, expect, say, test } from "../support/fixture.ts";
import { bedrockWire } from "./support/bedrock-wire.ts";
import { NO_METADATA } from "./support/providers.ts";
import { chatReply, closedAddress, stub } from "./support/stub.ts";

const FILE = "~/.rein/credentials.json";

test("a saved key is private, used, kept from commands, and gone after logout", async ({ world }) => {
  const model = await world.serve([call("Bash", { command: "env" }), say("ok")], { key: "saved-key" });
  delete world.env.ANTHROPIC_API_KEY;
  expect((await world.run(["auth", "status"])).code).toBe(1);

  await world.run(["auth", "login"], { stdin: "\uFEFFsaved-key\r\n" });

  expect([statSync(world.path(FILE)).mode & 0o777, world.readJson(FILE).version]).toEqual([0o600, 1]);
  expect((await world.run(["-p", "hi", "--allowedTools", "Bash"])).stdout).toBe("ok\n");
  expect(model.results()[0]?.text).toContain("HOME=");
  expect(model.results()[0]?.text).not.toContain("ANTHROPIC_API_KEY");
  expect((await world.run(["auth", "status"])).stdout).toBe(
    'Provider: anthropic\nCredentials: profile "anthropic"\nProfile anthropic: anthropic, active\n',
  );

  await world.run(["auth", "logout"]);

  expect(world.read(FILE)).not.toContain("saved-key");
  expect((await world.run(["-p", "hi"])).stdout).toContain("No API key");
});

test("a key typed at the terminal is not shown", async ({ world }) => {
  const terminal = world.terminal(["auth", "login"]);
  await terminal.waitFor("API key:");

  await terminal.submit("typed-key");
  await terminal.waitFor("Saved profile");

  expect(await terminal.screen()).not.toContain("typed-key");
  expect(world.read(FILE)).toContain('"typed-key"');
});

test("the environment outranks a profile unless it is named, and they never mix", async ({ world }) => {
  const work = await world.serve([say("work")], { key: "work-key" });
  const usual = await world.serve([say("usual")], { key: "scripted-key" });
  const login = await world.run(["auth", "login", "--profile", "work", "--base-url", work.url], { stdin: "work-key" });
  const gateway = { ANTHROPIC_AUTH_TOKEN: "gateway-token", ANTHROPIC_CUSTOM_HEADERS: "X-Key: gateway-secret" };

  expect(login.stdout).toContain("still use ANTHROPIC_API_KEY");
  expect((await world.run(["-p", "hi"])).stdout).toBe("usual\n");
  expect((await world.run(["-p", "hi", "--profile", "work"], { env: gateway })).stdout).toBe("work\n");
  expect(JSON.stringify(work.lastRequest.headers)).not.toContain("gateway");
  expect((await world.run(["-p", "hi"], { env: { ANTHROPIC_API_KEY: undefined } })).stdout).toContain("No API key");
  expect(usual.requests).toHaveLength(1);
});

test("a cloud profile needs no variables", async ({ world }) => {
  const model = await world.serve([say("ok")], { wire: bedrockWire, key: "bearer" });
  Object.assign(world.env, NO_METADATA, { ANTHROPIC_API_KEY: "" });
  const flags = ["--region", "eu-west-1", "--base-url", model.url, "--model", "sonnet", "--key-stdin"];

  await world.run(["auth", "login", "--provider", "bedrock", ...flags], { stdin: "bearer" });
  await world.run(["-p", "hi"]);

  expect(model.lastRequest.body.model).toBe("global.anthropic.claude-sonnet-5-6");
});

test("a local profile's model replaces a Claude model that nothing can serve", async ({ world }) => {
  const server = stub({
    "/api/ps": { models: [{ name: "m:latest", context_length: 65_536 }] },
    "/v1/chat/completions": chatReply([{ content: "local" }]),
  });
  world.settings("user", { model: "opus" });
  delete world.env.ANTHROPIC_API_KEY;

  await world.run(["auth", "login", "--provider", "ollama", "--base-url", server.url, "--model", "m"]);

  expect((await world.run(["-p", "hi"])).stdout).toBe("local\n");
});

test.for([
  [["login"], "needs its API key"],
  [["login", "--provider", "nope"], 'No provider is named "nope"'],
  [["login", "--provider", "vertex"], "needs its project id"],
  [["login", "--provider", "ollama", "--region", "x"], "takes no region"],
  [["login", "--provider", "ollama", "--profile", "../x"], "cannot name a profile"],
  [["logout"], "No profile is active"],
  [["use", "constructor"], 'No profile is named "constructor"'],
] as const)("auth %j is refused", async ([args, message], { world }) => {
  const run = await world.run(["auth", ...args]);

  expect([run.stderr, run.code, world.exists(FILE)]).toEqual([expect.stringContaining(message), 1, false]);
});

test("a file from a later version is named, and left alone", async ({ world }) => {
  world.write({ [FILE]: { version: 2, profiles: {} } });

  const run = await world.run(["auth", "login"], { stdin: "key" });

  expect([run.stderr, world.readJson(FILE).version]).toEqual([expect.stringContaining("reads version 1 only"), 2]);
});

test("rein models lists each provider that is set up, and names one that fails", async ({ world }) => {
  const claude = stub({ "/v1/models": { data: [{ id: "claude-opus-5-6" }, { id: "claude-opus-4-8" }] } });
  const local = stub({ "/v1/models": { data: [{ id: "qwen3:8b" }] } });
  const env = { ANTHROPIC_BASE_URL: claude.url, OLLAMA_HOST: local.url, OPENAI_BASE_URL: await closedAddress() };

  const run = await world.run(["models"], { env });

  expect(run.stdout).toMatch(/^claude-opus-5-6 {2}\(opus\)\n.*\nclaude-opus-4-8\nollama\/qwen3:8b\n$/s);
  expect([run.stderr, run.code]).toEqual([expect.stringMatching(/^openai: Cannot reach/), 1]);
  expect(JSON.stringify(local.seen)).not.toContain("scripted-key");
});
