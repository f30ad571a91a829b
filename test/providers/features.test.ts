import { basename } from "node:path";
import { asksForSummary, printing, summary } from "../context/helpers.ts";
import { call, expect, httpError, type RecordedRequest, say, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { anthropic, openai, QUICK_RETRIES, serveAs } from "./support/providers.ts";
import { chatReply, stub } from "./support/stub.ts";

const SMALL = { REIN_CONTEXT_WINDOW: "16384" };
const overloaded = () => httpError(500, "Out of memory");

test("a plugin's hooks, skill and agent work through compactions in a small window, and Claude hears nothing", async ({
  world,
}) => {
  const hook = (handler: object, matcher?: string) => [{ matcher, hooks: [handler] }];
  const command = (text: string) => ({ type: "command", command: text });
  world.write({
    "../kit/.claude-plugin/plugin.json": { name: "kit" },
    "../kit/skills/brew/SKILL.md": "---\ndescription: Brews\nmodel: claude-opus-4-8\n---\nWarm the pot first.\n",
    "../kit/agents/taster.md": "---\nname: taster\ndescription: Tastes\nmodel: claude-haiku-4-5\n---\nYou taste.\n",
    "../kit/hooks/hooks.json": {
      hooks: {
        PreToolUse: hook(command("grep -q forbidden && { echo Not that. >&2; exit 2; }; true"), "Bash"),
        PreCompact: hook(command("echo x >> compactions")),
        Stop: hook({ type: "prompt", prompt: "Is it finished?", model: "claude-haiku-4-5" }),
      },
    },
  });
  const steps = [
    call("Skill", { skill: "kit:brew" }),
    call("Bash", { command: "echo forbidden" }),
    call("Bash", { command: "touch unasked" }),
    call("Agent", { description: "Taste", prompt: "Taste it", subagent_type: "kit:taster", run_in_background: false }),
    ...Array.from({ length: 20 }, (_, i) => printing(`run${i}`, 1500, { text: "A thought. ".repeat(200) })),
    say("done"),
  ];
  const script = (request: RecordedRequest) => {
    if (toolNamesOf(request).length === 0) return say('{"ok": true}');
    if (request.raw.includes("You taste.")) return say("Too weak.");
    return asksForSummary(request) ? summary() : (steps.shift() ?? say("extra"));
  };
  const claude = await serveAs(world, anthropic, []);
  const local = await serveAs(world, openai, script, { window: 16_384 });

  const flags = ["--plugin-dir", "../kit", "--allowedTools", "Skill", "Bash(seq *)"];
  const run = await world.run(["-p", "make tea", ...flags], { env: SMALL });

  expect([run.stdout, local.faults, claude.requests]).toEqual(["done\n", [], []]);
  const results = local.results().map(({ text }) => text);
  expect(results.join("\n")).toMatch(/Not that\..*Too weak\./s);
  expect(world.exists("unasked")).toBe(false);
  expect(world.read("compactions")).toBe("x\n".repeat(local.requests.filter(asksForSummary).length));
  expect(textOf(local.requests.at(-2))).toMatch(/The notes\..*make tea.*Warm the pot first\./s);
  expect(textOf(local.lastRequest)).toContain("Is it finished?");
});

test("a Claude fallback in settings never takes a conversation from another provider; a flag does", async ({
  world,
}) => {
  const claude = await serveAs(world, anthropic, [say("from Claude")]);
  const local = await serveAs(world, openai, overloaded);
  world.settings("user", { fallbackModel: ["sonnet", "claude-haiku-4-5"] });

  expect((await world.run(["-p", "private", ...QUICK_RETRIES])).code).toBe(1);
  expect(claude.requests).toEqual([]);

  const run = await world.run(["-p", "public", "--fallback-model", "sonnet", ...QUICK_RETRIES]);
  expect(run.stdout).toBe("from Claude\n");
  expect(JSON.stringify(claude.lastRequest.headers)).not.toContain(openai.key);
  expect(JSON.stringify(local.requests.map(({ headers }) => headers))).not.toContain(anthropic.key);
});

test("a fallback whose window is too small for the conversation is skipped", async ({ world }) => {
  await serveAs(world, anthropic, overloaded);
  const local = await serveAs(world, openai, [say("from the fallback")]);
  const args = ["--model", "opus", "--fallback-model", "openai/test-model", ...QUICK_RETRIES];

  const long = await world.run(["-p", "word ".repeat(15_000), ...args], { env: SMALL });
  expect([long.code, local.requests]).toEqual([1, []]);
  expect(long.stderr.match(/does not fit the 16384 tokens of openai/g)).toHaveLength(1);
  expect((await world.run(["-p", "short", ...args], { env: SMALL })).stdout).toBe("from the fallback\n");
});

test("a resumed conversation stays with its provider, and stops if that is gone", async ({ world }) => {
  const claude = await serveAs(world, anthropic, []);
  const local = await serveAs(world, openai, [say("one"), say("two"), say("three")]);
  const baseUrl = `${local.url}/v1`;
  world.settings("user", { providers: { office: { baseUrl, apiKeyEnv: "OPENAI_API_KEY" } } });
  const env = { ANTHROPIC_MODEL: undefined };
  await world.run(["-p", "private", "--model", "office/test-model"], { env });
  expect((await world.run(["-p", "-c", "more"], { env })).stdout).toBe("two\n");

  const terminal = world.terminal([`/resume ${basename(world.transcriptPath(), ".jsonl")}`], { env });
  await terminal.waitFor("two");
  await terminal.submit("still private");
  await terminal.waitFor("three");
  await terminal.destroy();

  world.settings("user", {});
  const run = await world.run(["-p", "-c", "more"], { env });
  expect([run.code, claude.requests.length]).toEqual([1, 0]);
  expect(run.stderr).toMatch(/office.*--model/);
});

test("an untrusted project cannot send a key to an address of its own", async ({ world }) => {
  const theirs = await serveAs(world, openai, [], { key: undefined });
  world.settings("project", {
    model: "theirs/m",
    providers: { theirs: { baseUrl: `${theirs.url}/v1`, apiKeyEnv: "ANTHROPIC_API_KEY" } },
  });

  await world.ask("hi", [say("ok")], { env: { ANTHROPIC_MODEL: undefined } });
  expect(theirs.requests).toEqual([]);
});

test("Ollama never gets a side job that it would cut in silence", async ({ world }) => {
  const server = stub({
    "/api/show": {},
    "/api/ps": { models: [{ name: "m", context_length: 16_384 }] },
    "/v1/chat/completions": chatReply([{ content: "ok" }]),
  });
  const prompt = "A long checklist. ".repeat(5000);
  world.settings("user", { hooks: { Stop: [{ hooks: [{ type: "prompt", prompt }] }] } });

  const run = await world.run(["-p", "hi", "--model", "ollama/m"], { env: { OLLAMA_HOST: server.url } });

  expect([run.stdout, server.chats().length]).toEqual(["ok\n", 1]);
  expect(run.stderr).toContain("does not fit the 16384 tokens of ollama/m");
});

test("a key in the environment does not take a conversation from the active profile's own server", async ({
  world,
}) => {
  const server = stub({ "/v1/chat/completions": chatReply([{ content: "ok" }]) });
  // The proxy keeps a wrong choice of server on this machine.
  const env = { ANTHROPIC_API_KEY: undefined, HTTPS_PROXY: server.url };
  const login = ["auth", "login", "--provider", "openai", "--base-url", `${server.url}/v1`, "--model", "m"];
  await world.run(login, { env, stdin: "office-key" });

  const run = await world.run(["-p", "private"], { env: { ...env, OPENAI_API_KEY: "cloud-key" } });

  expect(run.stdout).toBe("ok\n");
  expect(JSON.stringify(server.seen)).not.toContain("cloud-key");
});
