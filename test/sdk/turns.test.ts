import { call, expect, hang, httpError, newTextOf, say, systemOf, test, textOf, until } from "../support/fixture.ts";
import { Client, STREAM_FLAGS } from "./client.ts";

const FIRST = "00000000-0000-4000-8000-000000000001";
const SECOND = "00000000-0000-4000-8000-000000000002";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("each turn is init, the echo, the reply and one result, until the input ends", async ({ world }) => {
  const model = await world.serve([say("one"), say("two")]);
  const client = new Client(world, ["--replay-user-messages"]);

  const first = await client.ask("first", { uuid: FIRST });
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: PIXEL } };
  const second = await client.ask([{ type: "text", text: "second" }, image]);
  const { code, lines } = await client.process.end();

  const turn = ["system", "user", "assistant", "result"];
  expect(lines().map((line) => line.type)).toEqual([...turn, ...turn]);
  expect(client.lines("user")[0]).toMatchObject({ isReplay: true, uuid: FIRST, session_id: first.session_id });
  expect(first).toMatchObject({ result: "one", user_message_uuid: FIRST });
  expect([second.result, code]).toEqual(["two", 0]);
  expect(second.total_cost_usd).toBeGreaterThan(first.total_cost_usd);
  expect(model.request(1).raw).toContain(PIXEL);
});

test("initialize configures the run", async ({ world }) => {
  const model = await world.serve([call("StructuredOutput", { count: 3 }), say("done")]);
  const client = new Client(world, ["--await-initialize", "--initialize-fields=settings"]);

  const { response } = await client.control("initialize", {
    hooks: null,
    systemPrompt: ["Be a pirate.", "__SYSTEM_PROMPT_DYNAMIC_BOUNDARY__", "Be brief."],
    agents: { reviewer: { description: "Reviews", prompt: "Review." } },
    jsonSchema: { type: "object", properties: { count: { type: "integer" } } },
    settings: { model: "haiku" },
  });
  const result = await client.ask("count");

  expect(response).toMatchObject({ settings_applied: true, output_style: "default", account: {} });
  expect(response.commands).toContainEqual(expect.objectContaining({ name: "model", argumentHint: "[name]" }));
  expect(response.agents).toContainEqual({ name: "reviewer", description: "Reviews" });
  expect(response.models).toContainEqual(expect.objectContaining({ value: "opus" }));
  expect(systemOf(model.request(0))).toContain("Be a pirate.\n\nBe brief.");
  expect(model.request(0).body.model).toContain("haiku");
  expect(result.structured_output).toEqual({ count: 3 });
});

test("a failed start answers initialize with the cause", async ({ world }) => {
  world.settings("project", { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch ran" }] }] } });
  const client = new Client(world);

  expect((await client.control("initialize")).error).toContain("not trusted");
  expect((await client.process.exited).code).toBe(1);
  expect(world.exists("ran")).toBe(false);
});

test("a message sent during a turn joins it, unless it is for later", async ({ world }) => {
  const held = Promise.withResolvers();
  const model = await world.serve([say("one", { wait: held.promise }), say("two"), say("three")]);
  const client = new Client(world);

  client.say("start");
  await until(() => model.requests.length);
  client.say("afterwards", { priority: "later" });
  client.say("and also", { uuid: SECOND });
  await client.control("get_context_usage");
  held.resolve(0);

  expect(await client.nextResult()).toMatchObject({ result: "two", user_message_uuid: SECOND, queued_turn_count: 1 });
  expect((await client.nextResult()).result).toBe("three");
  expect(newTextOf(model.request(1))).toContain("and also");
  expect(newTextOf(model.request(2))).toContain("afterwards");
});

test("shouldQuery false adds to the conversation without a turn", async ({ world }) => {
  const model = await world.serve([say("ok")]);
  const client = new Client(world);

  client.say("the build is red", { shouldQuery: false });
  await client.ask("why?");

  expect(textOf(model.request(0))).toMatch(/the build is red[\s\S]*why\?/);
});

test.for([false, true])("interrupt ends the turn; cancel_queued is %s", async (cancel_queued, { world }) => {
  const model = await world.serve([hang(), say("next")]);
  const client = new Client(world);
  client.say("slow");
  await until(() => model.requests.length);
  client.say("queued", { uuid: SECOND });

  const { response } = await client.control("interrupt", { cancel_queued });
  const { code } = await client.process.end();

  expect(response).toEqual(cancel_queued ? { still_queued: [], cancelled: [SECOND] } : { still_queued: [SECOND] });
  expect(client.lines("result")[0]).toMatchObject({ is_error: true, terminal_reason: "aborted_streaming" });
  expect([client.lines("result").length, code]).toEqual([cancel_queued ? 1 : 2, 0]);
});

test("an interrupt during start-up stops the first turn", async ({ world }) => {
  const client = new Client(world);
  await client.control("initialize", { hooks: { SessionStart: [{ hookCallbackIds: ["start"] }] } });
  const hook = await client.nextRequest("hook_callback");

  client.say("never asked");
  await client.control("interrupt");
  hook.answer({});

  expect((await client.nextResult()).subtype).toBe("error_during_execution");
});

test("a bad line is named and skipped, and the rest is served whatever its line ends", async ({ world }) => {
  await world.serve([say("привет")]);
  const good = JSON.stringify({ type: "user", message: { role: "user", content: "héllo" } });
  const stdin = `\ufeff{"type":"keep_alive"}\r\n\r\n{oops\r\n{"type":"user","message":{"content":7}}\r\n${good}`;

  const { lines, stderr, code } = await world.run(STREAM_FLAGS, { stdin });

  expect(stderr).toMatch(/Line 3 of the input[\s\S]*Line 4 of the input was skipped: message.content/);
  const results = lines().filter((line) => line.type === "result");
  expect(results.filter((line) => line.is_error)).toHaveLength(2);
  expect(results).toContainEqual(expect.objectContaining({ result: "привет" }));
  expect(code).toBe(1);
});

test("an endless line is refused", async ({ world }) => {
  const args = [...STREAM_FLAGS, "--settings", '{"limits":{"clientMessageMaxBytes":1000}}'];
  const running = world.spawn(args);
  running.write("x".repeat(2000));

  expect(await running.exited).toMatchObject({ code: 1, stderr: expect.stringContaining("over 1000 bytes") });
});

test("no line passes 1 MiB because of tool_use_result", async ({ world }) => {
  world.write({ "big.txt": `marker\n${"some filler text\n".repeat(70_000)}` });
  const file_path = world.path("big.txt");
  const edit = call("Edit", { file_path, old_string: "marker", new_string: "changed" });
  await world.serve([call("Read", { file_path, limit: 2 }), edit, say("done")]);
  const client = new Client(world, ["--permission-mode=acceptEdits"]);

  await client.ask("edit");

  expect(world.read("big.txt")).toMatch(/^changed/);
  expect(client.lines("user")[0].tool_use_result).toMatchObject({ type: "text" });
  expect(Math.max(...client.process.stdout.split("\n").map((line) => line.length))).toBeLessThan(2 ** 20);
});

test("an API failure is an assistant line with its kind, then the result", async ({ world }) => {
  await world.serve([httpError(401, "bad key")]);
  const client = new Client(world);

  expect(await client.ask("hi")).toMatchObject({ subtype: "success", is_error: true, api_error_status: 401 });
  expect(client.lines("assistant")).toMatchObject([{ error: "authentication_failed" }]);
  expect((await client.process.end()).code).toBe(1);
});

test("tasks, hooks and the session's state are reported", async ({ world }) => {
  world.settings("user", { hooks: { UserPromptSubmit: [{ hooks: [{ type: "command", command: "echo seen" }] }] } });
  await world.serve([call("Bash", { command: "sleep 60", run_in_background: true }), say("started")]);
  const env = { CLAUDE_CODE_SDK_READS_SESSION_STATE: "1" };
  const client = new Client(world, ["--include-hook-events", "--allowedTools=Bash"], { env });

  await client.ask("serve");
  const [{ task_id }] = client.lines("task_started");
  await client.control("stop_task", { task_id });

  expect(client.lines("task_notification")).toMatchObject([{ task_id, status: "stopped" }]);
  expect(client.lines("hook_response")).toMatchObject([
    { hook_id: client.lines("hook_started")[0].hook_id, stdout: "seen\n", outcome: "success" },
  ]);
  expect(client.lines("session_state_changed").map((line) => line.state)).toEqual(["running", "idle"]);
});

test("--resume-session-at goes on from one reply", async ({ world }) => {
  const model = await world.serve([say("kept"), say("dropped"), say("again")]);
  const client = new Client(world);
  const { session_id } = await client.ask("one");
  await client.ask("two");
  await client.process.end();

  const at = `--resume-session-at=${client.lines("assistant")[0].uuid}`;
  await new Client(world, [`--resume=${session_id}`, "--fork-session", at]).ask("three");

  expect(textOf(model.request(2))).toContain("kept");
  expect(textOf(model.request(2))).not.toContain("dropped");
});

test("a verbatim prompt runs no command and attaches no file", async ({ world }) => {
  world.write({ "private.txt": "the private words" });
  const model = await world.serve([say("ok")]);

  await new Client(world).ask("/clear @private.txt", { client_composed: true });

  expect(textOf(model.request(0))).toContain("/clear @private.txt");
  expect(model.request(0).raw).not.toContain("the private words");
});

test("init names the skills, and a plugin that did not load", async ({ world }) => {
  world.write({
    "~/.claude/skills/greet/SKILL.md": "---\ndescription: Greets\n---\nSay hello.",
    "broken/.claude-plugin/plugin.json": "{",
  });
  await world.serve([say("ok")]);
  const client = new Client(world);

  await client.control("initialize", { plugins: [{ type: "local", path: "broken" }] });
  await client.ask("hi");

  const [init] = client.lines("init");
  expect(init.skills).toContain("greet");
  expect(init.plugin_errors).toMatchObject([{ message: expect.stringContaining("plugin.json") }]);
});

test("an interrupt stops background subagents, so that the run can end", async ({ world }) => {
  const task = call("Agent", { description: "slow", prompt: "take your time", run_in_background: true });
  await world.serve((request) => {
    if (textOf(request.body.messages[0]).includes("take your time")) return hang();
    return request.index === 0 ? task : say("started");
  });
  const client = new Client(world);
  await client.ask("delegate");

  await client.control("interrupt");

  expect((await client.process.end()).code).toBe(0);
  expect(client.lines("task_notification")).toMatchObject([{ task_type: "local_agent", status: "stopped" }]);
});

test.for([
  ["SIGTERM", 143, 0],
  ["SIGINT", 130, 1],
] as const)("%s ends a stream in mid-turn", async ([signal, code, results], { world }) => {
  const model = await world.serve([hang()]);
  const client = new Client(world);
  client.say("slow");
  await until(() => model.requests.length);

  expect([(await client.process.kill(signal)).code, client.lines("result").length]).toEqual([code, results]);
});

test("the skills option narrows what the model is offered, and reload_skills finds a new one", async ({ world }) => {
  const skill = (name: string) => ({
    [`~/.claude/skills/${name}/SKILL.md`]: `---\ndescription: About ${name}\n---\nBody.`,
  });
  world.write({ ...skill("pears"), ...skill("plums") });
  const model = await world.serve([say("ok")]);
  const client = new Client(world);

  await client.control("initialize", { skills: ["pears", "figs"] });
  await client.ask("hi");
  world.write(skill("figs"));

  expect(model.request(0).raw).toContain("About pears");
  expect(model.request(0).raw).not.toContain("About plums");
  expect((await client.control("reload_skills")).response.skills).toContainEqual(
    expect.objectContaining({ name: "figs" }),
  );
});
