// Runs beside the installed SDK; see ../agent-sdk-check.ts.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { EventEmitter, on } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";

const base = { pathToClaudeCodeExecutable: process.env.REIN_BINARY };
const check = (name, body) => test(name, { timeout: 60_000 }, body);
const reply = (scripted) => `reply ${JSON.stringify(scripted)} end`;
const calling = (name, input) => reply({ calls: [{ name, input }] });
const resultOf = (messages) => messages.findLast((message) => message.type === "result");
const toolResultOf = (messages) => messages.findLast((message) => message.type === "user").message.content[0];

async function once(prompt, options) {
  const messages = [];
  for await (const message of query({ prompt, options: { ...base, ...options } })) messages.push(message);
  return messages;
}

function converse(context, options) {
  const outbox = new EventEmitter();
  const sent = on(outbox, "message");
  async function* prompt() {
    for await (const [message] of sent) yield message;
  }
  const session = query({ prompt: prompt(), options: { ...base, ...options } });
  context.after(() => session.close());
  async function until(type) {
    const messages = [];
    while (messages.at(-1)?.type !== type) {
      const { done, value } = await session.next();
      assert.ok(!done, `The stream ended before a ${type} message`);
      messages.push(value);
    }
    return messages;
  }
  function turn(content, { uuid, upTo = "result" } = {}) {
    outbox.emit("message", { type: "user", message: { role: "user", content }, parent_tool_use_id: null, uuid });
    return until(upTo);
  }
  return { session, turn, until };
}

const calculator = () =>
  createSdkMcpServer({
    name: "calc",
    tools: [
      tool("add", "Adds two numbers", { a: z.number(), b: z.number() }, async ({ a, b }) => ({
        content: [{ type: "text", text: String(a + b) }],
      })),
    ],
  });

check("one conversation", async (context) => {
  const asked = [];
  const finished = [];
  const guard = async ({ tool_input }) => {
    const denial = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "Guarded." };
    return tool_input.command.includes("guarded") ? { hookSpecificOutput: denial } : {};
  };
  const note = async ({ tool_name }) => {
    finished.push(tool_name);
    return {};
  };
  const { session, turn, until } = converse(context, {
    includePartialMessages: true,
    enableFileCheckpointing: true,
    mcpServers: { calc: calculator() },
    hooks: { PreToolUse: [{ matcher: "Bash", hooks: [guard] }], PostToolUse: [{ hooks: [note] }] },
    async canUseTool(name, input) {
      asked.push(name);
      return input.command === "touch refused" ? { behavior: "deny", message: "No." } : { behavior: "allow" };
    },
  });
  let sessionId;

  await context.test("a first turn streams", async () => {
    const messages = await turn(reply({ text: "Hello" }));
    const init = messages.find((message) => message.subtype === "init");
    assert.ok(init.tools.includes("mcp__calc__add"));
    assert.ok(messages.some((message) => message.event?.delta?.text === "Hello"));
    assert.equal(resultOf(messages).result, "Hello");
    sessionId = init.session_id;
  });

  await context.test("the permission callback allows and denies", async () => {
    await turn(calling("Bash", { command: "touch allowed" }));
    const denied = resultOf(await turn(calling("Bash", { command: "touch refused" })));
    assert.deepEqual([existsSync("allowed"), existsSync("refused")], [true, false]);
    assert.equal(denied.permission_denials.length, 1);
  });

  await context.test("hooks block one call and see another", async () => {
    assert.match(toolResultOf(await turn(calling("Bash", { command: "touch guarded" }))).content, /Guarded/);
    assert.deepEqual([asked, finished, existsSync("guarded")], [["Bash", "Bash"], ["Bash"], false]);
  });

  await context.test("an in-process tool answers", async () => {
    assert.match(JSON.stringify(toolResultOf(await turn(calling("mcp__calc__add", { a: 40, b: 2 }))).content), /"42"/);
    assert.equal((await session.mcpServerStatus())[0].status, "connected");
  });

  await context.test("an interrupt ends a reply that has begun", async () => {
    await turn("reply hang end", { upTo: "stream_event" });
    await session.interrupt();
    assert.equal(resultOf(await until("result")).terminal_reason, "aborted_streaming");
  });

  await context.test("the model and the mode change, and files are rewound", async () => {
    const uuid = randomUUID();
    await session.setModel("haiku");
    await session.setPermissionMode("acceptEdits");
    const messages = await turn(calling("Write", { file_path: resolve("new.txt"), content: "x" }), { uuid });
    assert.match(messages.find((message) => message.type === "assistant").message.model, /haiku/);
    assert.deepEqual([asked.includes("Write"), existsSync("new.txt")], [false, true]);
    assert.equal((await session.rewindFiles(uuid)).canRewind, true);
    assert.equal(existsSync("new.txt"), false);
  });

  await context.test("questions about the session are answered, or refused", async () => {
    assert.ok((await session.supportedCommands()).some(({ name }) => name === "compact"));
    assert.ok((await session.supportedModels()).some(({ value }) => value === "opus"));
    assert.ok((await session.getContextUsage()).totalTokens > 0);
    await assert.rejects(session.reloadPlugins(), /not supported/);
  });

  await context.test("a second process resumes it", async () => {
    await session.return();
    const result = resultOf(await once("Go on.", { resume: sessionId }));
    assert.equal(result.session_id, sessionId);
    assert.ok(Number(/after (\d+) messages/.exec(result.result)[1]) > 20);
  });
});

check("structured output", async () => {
  const schema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  const messages = await once(calling("StructuredOutput", { count: 3 }), {
    outputFormat: { type: "json_schema", schema },
  });
  assert.deepEqual(resultOf(messages).structured_output, { count: 3 });
});

check("a background subagent can still ask after the first result", async () => {
  const prompt = reply({ calls: [{ name: "Bash", input: { command: "touch late" } }], delayMs: 100 });
  const task = { subagent_type: "helper", description: "help", prompt, run_in_background: true };
  const messages = await once(calling("Agent", task), {
    agents: { helper: { description: "Helps", prompt: "Help." } },
    canUseTool: async () => ({ behavior: "allow" }),
  });
  assert.ok(messages.some((message) => message.subtype === "task_notification"));
  assert.ok(existsSync("late"));
});

check("settings, servers and the other options arrive", async () => {
  const messages = await once("Hello", {
    settings: { model: "haiku" },
    settingsDelivery: "initialize",
    settingSources: [],
    mcpServers: { missing: { command: "/no/such/program" } },
    systemPrompt: { type: "preset", preset: "claude_code", append: "Be brief.", excludeDynamicSections: true },
    thinking: { type: "adaptive", display: "summarized" },
    tools: ["Read"],
    effort: "low",
    maxTurns: 3,
    maxBudgetUsd: 1,
    fallbackModel: "sonnet",
    permissionMode: "plan",
    persistSession: false,
    verbatimPrompts: true,
    debug: true,
  });
  const init = messages.find((message) => message.subtype === "init");
  assert.match(init.model, /haiku/);
  assert.deepEqual([init.permissionMode, init.mcp_servers], ["plan", [{ name: "missing", status: "failed" }]]);
});

check("an option that rein cannot honour is an error that names it", async () => {
  await assert.rejects(once("Hello", { toolAliases: { Bash: "Read" } }), /toolAliases/);
  await assert.rejects(once("Hello", { managedSettings: { model: "haiku" } }), /managed-settings/);
});
