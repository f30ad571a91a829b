import { call, expect, say, test } from "../support/fixture.ts";
import { Client } from "./client.ts";

const ASK = ["--permission-prompt-tool=stdio"];
const touch = (name: string) => call("Bash", { command: `touch ${name}` });
const GUARD = { PreToolUse: [{ matcher: "Bash", hookCallbackIds: ["guard"], timeout: null }] };

test("can_use_tool can allow, rewrite, remember and deny", async ({ world }) => {
  const model = await world.serve([touch("a"), touch("kept"), call("Bash", { command: "mkdir c" }), say("done")]);
  const client = new Client(world, ASK);
  client.say("go");

  const first = await client.nextRequest("can_use_tool");
  expect(first.request).toMatchObject({
    tool_name: "Bash",
    input: { command: "touch a" },
    tool_use_id: expect.any(String),
  });
  const rules = [{ toolName: "Bash", ruleContent: "touch *" }];
  first.answer({
    behavior: "allow",
    updatedInput: { command: "touch b" },
    updatedPermissions: [{ type: "addRules", behavior: "allow", rules, destination: "session" }],
  });
  (await client.nextRequest("can_use_tool")).answer({ behavior: "deny", message: "No folders." });
  const result = await client.nextResult();

  expect(["a", "b", "kept", "c"].filter((name) => world.exists(name))).toEqual(["b", "kept"]);
  expect(model.results()[2].text).toBe("No folders.");
  expect(result.permission_denials).toMatchObject([{ tool_input: { command: "mkdir c" } }]);
  expect(client.lines("permission_denied")).toMatchObject([{ tool_name: "Bash", message: "No folders." }]);
});

test("a failed, malformed or missing answer denies the call", async ({ world }) => {
  await world.serve([touch("a"), touch("b"), touch("c"), say("done")]);
  const client = new Client(world, ASK);
  client.say("go");

  (await client.nextRequest("can_use_tool")).fail("the callback threw");
  (await client.nextRequest("can_use_tool")).answer({ behavior: "maybe" });
  await client.nextRequest("can_use_tool");
  await client.process.end();

  expect((await client.nextResult()).permission_denials).toHaveLength(3);
  expect(["a", "b", "c"].filter((name) => world.exists(name))).toEqual([]);
});

test("--permission-prompts none asks nobody", async ({ world }) => {
  await world.serve([touch("a"), say("done")]);
  const client = new Client(world, [...ASK, "--permission-prompts=none"]);

  expect((await client.ask("go")).permission_denials).toHaveLength(1);
  expect(client.lines("control_request")).toEqual([]);
});

test("an interrupt withdraws the open question, and a late answer does nothing", async ({ world }) => {
  await world.serve([touch("a"), say("fine")]);
  const client = new Client(world, ASK);
  client.say("go");
  const question = await client.nextRequest("can_use_tool");

  await client.control("interrupt");
  expect((await client.nextResult()).terminal_reason).toBe("aborted_tools");
  question.answer({ behavior: "allow" });

  expect((await client.ask("again")).result).toBe("fine");
  expect(client.lines("control_cancel_request")).toMatchObject([{ request_id: question.id }]);
  expect(world.exists("a")).toBe(false);
});

test("a hook callback decides, and still guards once the client is gone", async ({ world }) => {
  const model = await world.serve([touch("a"), touch("b"), touch("c"), say("done")]);
  const client = new Client(world, ["--allowedTools=Bash"]);
  expect((await client.control("initialize", { hooks: GUARD })).response.hooks_applied).toBe(true);
  client.say("go");

  const first = await client.nextRequest("hook_callback");
  expect(first.request).toMatchObject({ callback_id: "guard", input: { tool_input: { command: "touch a" } } });
  const denial = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "Not a." };
  first.answer({ hookSpecificOutput: denial });
  (await client.nextRequest("hook_callback")).answer({});
  await client.process.end();

  expect(model.results()[0].text).toContain("Not a.");
  expect(["a", "b", "c"].filter((name) => world.exists(name))).toEqual(["b"]);
});

test.for([
  [{ hooks: { PreToolUse: [{ matcher: "(", hookCallbackIds: ["x"] }] } }, "regular expression"],
  [{ toolAliases: { Bash: "mcp__box__bash" } }, "toolAliases"],
  [{ systemPrompt: 7 }, "systemPrompt"],
] as const)("initialize refuses %j", async ([fields, named], { world }) => {
  expect((await new Client(world).control("initialize", fields)).error).toContain(named);
});

test("the model, the mode and thinking change between turns", async ({ world }) => {
  const model = await world.serve([call("Write", { file_path: world.path("a"), content: "x" }), say("1"), say("2")]);
  const client = new Client(world);

  void client.control("set_model", { model: "claude-haiku-4-5" });
  void client.control("set_max_thinking_tokens", { max_thinking_tokens: 2048 });
  const mode = client.control("set_permission_mode", { mode: "acceptEdits" });
  await client.ask("write");
  await client.control("set_model", { model: "default" });
  await client.ask("again");

  expect((await mode).response).toEqual({ mode: "acceptEdits" });
  expect(client.lines("status")).toMatchObject([{ permissionMode: "acceptEdits" }]);
  expect(world.exists("a")).toBe(true);
  expect(model.request(0).body).toMatchObject({
    model: expect.stringContaining("haiku"),
    thinking: { budget_tokens: 2048 },
  });
  expect(model.request(2).body.model).not.toContain("haiku");
});

test("rewind_files previews, then restores", async ({ world }) => {
  const uuid = crypto.randomUUID();
  await world.serve([call("Write", { file_path: world.path("a"), content: "x\n" }), say("done")]);
  const client = new Client(world, ["--permission-mode=acceptEdits"]);
  await client.ask("write", { uuid });

  const preview = await client.control("rewind_files", { user_message_id: uuid, dry_run: true });
  expect(preview.response).toEqual({ canRewind: true, filesChanged: [world.path("a")], insertions: 0, deletions: 1 });
  expect(world.exists("a")).toBe(true);
  await client.control("rewind_files", { user_message_id: uuid });
  expect(world.exists("a")).toBe(false);
  expect((await client.control("rewind_files", { user_message_id: "other" })).response.canRewind).toBe(false);
});

test("every other request gets an error, and the session goes on", async ({ world }) => {
  const client = new Client(world);

  expect((await client.control("get_usage")).error).toContain('"get_usage" is not supported');
  expect((await client.control("constructor")).subtype).toBe("error");
  expect((await client.control("set_permission_mode")).error).toContain("mode");
  expect((await client.control("set_permission_mode", { mode: "bypassPermissions" })).subtype).toBe("error");
  expect((await client.control("initialize")).error).toContain("first line");
  expect((await client.control("get_context_usage")).response.maxTokens).toBeGreaterThan(0);
  expect((await client.process.end()).code).toBe(0);
});
