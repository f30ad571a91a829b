import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadConfig } from "@rein/settings";
import { expect, onTestFinished, test } from "vitest";
import { identifyClaude } from "./catalogue.ts";
import { saveProfile } from "./login.ts";
import { createModels } from "./models.ts";

async function setUp(env: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), "rein-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const config = await loadConfig({ cwd: home, env: { HOME: home, REIN_MANAGED_DIR: home, ...env } });
  return { config, models: createModels(config, {}) };
}

const GATEWAY = { ANTHROPIC_BASE_URL: "http://gateway.invalid" };
const LOCAL = { OPENAI_BASE_URL: "http://local.invalid/v1", REIN_CONTEXT_WINDOW: "50000" };

test.for<[string | undefined, Record<string, string>, string, string]>([
  [undefined, {}, "anthropic", "claude-opus-5-6"],
  [" Sonnet ", {}, "anthropic", "claude-sonnet-5-6"],
  ["constructor", {}, "anthropic", "constructor"],
  ["opus[1m]", { ANTHROPIC_DEFAULT_OPUS_MODEL: "big" }, "anthropic", "big[1m]"],
  ["haiku", { ANTHROPIC_SMALL_FAST_MODEL: "small" }, "anthropic", "small"],
  ["haiku", { ...LOCAL, ANTHROPIC_DEFAULT_HAIKU_MODEL: "openai/m" }, "openai", "openai/m"],
  [undefined, { ...GATEWAY, ANTHROPIC_MODEL: "openai/m" }, "anthropic", "openai/m"],
  ["openai/maker/m", { ...GATEWAY, ...LOCAL }, "openai", "openai/maker/m"],
  ["bedrock/opus", {}, "bedrock", "bedrock/claude-opus-5-6"],
  ["anthropic/opus", { CLAUDE_CODE_USE_VERTEX: "1" }, "anthropic", "anthropic/claude-opus-5-6"],
  ["opus", { CLAUDE_CODE_USE_VERTEX: "0" }, "anthropic", "claude-opus-5-6"],
])("%s with %j gives an id that selects it again", async ([name, env, provider, id]) => {
  const { models } = await setUp(env);

  expect(await models.resolve(name)).toMatchObject({ provider, id });
  expect(await (await setUp(env)).models.resolve(id)).toMatchObject({ provider, id });
});

test("a side job stays with the conversation's provider", async () => {
  const { models } = await setUp({ ...LOCAL, ANTHROPIC_API_KEY: "key" });
  const beside = async (name: string) => (await models.resolve("haiku", await models.resolve(name))).id;

  expect(await beside("openai/m")).toBe("openai/m");
  expect(await beside("bedrock/opus")).toBe("bedrock/claude-haiku-5-5");
  expect(await beside("opus")).toBe("claude-haiku-5-5");
});

test("a mistyped provider is named", async () => {
  await expect((await setUp()).models.resolve("olama/m")).rejects.toThrow('No provider is named "olama"');
});

test("a login takes effect without a restart", async () => {
  const { config, models } = await setUp();
  expect((await models.resolve()).provider).toBe("anthropic");

  await saveProfile(config, "work", { provider: "vertex", project: "p" });

  expect((await models.resolve()).provider).toBe("vertex");
});

test.for([
  ["us.anthropic.claude-haiku-4-5-20251001-v1:0", "Haiku 4.5", 200_000],
  ["claude-opus-5-20260801", "Opus 5", 1_000_000],
  ["claude-sonnet-6", "Sonnet 6", 1_000_000],
  ["claude-opus-4-20250514", undefined, undefined],
] as const)("%s is %s", ([id, displayName, window]) => {
  const known = identifyClaude(id);

  expect([known?.displayName, known?.model.contextWindow]).toEqual([displayName, window]);
});
