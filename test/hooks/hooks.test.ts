import {
  call,
  expect,
  httpError,
  isAlive,
  newTextOf,
  resultsOf,
  say,
  test,
  textOf,
  toolNamesOf,
  until,
} from "../support/fixture.ts";

const BYPASS = ["--dangerously-skip-permissions"];
const bash = (command) => call("Bash", { command });
const on = (matcher, ...handlers) => [
  { matcher, hooks: handlers.map((one) => (typeof one === "string" ? { type: "command", command: one } : one)) },
];
const prints = (json) => `printf %s '${JSON.stringify(json)}'`;
const decides = (hookEventName, fields) => prints({ hookSpecificOutput: { hookEventName, ...fields } });
const LOG = 'cat >> "$CLAUDE_PROJECT_DIR/events"';
const logged = (world) =>
  world
    .read("events")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("each event fires in order, with its documented input", async ({ world }) => {
  const events =
    "Setup SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch CwdChanged SubagentStart SubagentStop Stop SessionEnd";
  world.settings("user", { hooks: Object.fromEntries(events.split(" ").map((event) => [event, on("", LOG)])) });
  world.write({ "sub/a": "" });
  const script = [
    bash("cd sub; echo hi"),
    bash("exit 3"),
    call("Agent", { description: "d", prompt: "p" }),
    say("inner"),
    say("outer"),
  ];
  await world.ask("do it", script, { args: [...BYPASS, "--init"] });

  expect(logged(world)).toMatchObject([
    { hook_event_name: "Setup", trigger: "init" },
    { hook_event_name: "SessionStart", source: "startup", cwd: world.path("."), session_id: expect.any(String) },
    { hook_event_name: "UserPromptSubmit", prompt: "do it", permission_mode: "bypassPermissions" },
    {
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      tool_input: { command: "cd sub; echo hi" },
      transcript_path: world.transcriptPath(),
    },
    { hook_event_name: "PostToolUse", tool_response: { stdout: expect.stringContaining("hi"), interrupted: false } },
    { hook_event_name: "CwdChanged", new_cwd: world.path("sub") },
    { hook_event_name: "PostToolBatch", tool_calls: [{ tool_name: "Bash" }] },
    { hook_event_name: "PreToolUse" },
    { hook_event_name: "PostToolUseFailure", error: expect.stringMatching(/^Exit code 3/) },
    { hook_event_name: "PostToolBatch" },
    { hook_event_name: "PreToolUse", tool_name: "Agent" },
    { hook_event_name: "SubagentStart", agent_type: "general-purpose" },
    {
      hook_event_name: "SubagentStop",
      last_assistant_message: "inner",
      agent_transcript_path: expect.stringContaining("subagents"),
    },
    { hook_event_name: "PostToolUse", tool_response: { status: "completed" } },
    { hook_event_name: "PostToolBatch" },
    { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "outer" },
    { hook_event_name: "SessionEnd", reason: "other" },
  ]);
});

test("matchers and `if` choose the hooks, and a handler in two files runs once", async ({ world }) => {
  const mark = (name, extra) => ({ type: "command", command: `echo ${name} >> marks`, ...extra });
  const hooks = {
    PreToolUse: [
      ...on("Read|Bash", mark("list")),
      ...on("Bas", mark("part")),
      ...on("^B.*h", mark("regex")),
      ...on("Bash(make:*)", mark("rule-as-matcher")),
      ...on("*", mark("if-yes", { if: "Bash(echo *)" }), mark("if-no", { if: "Bash(make *)" })),
    ],
    Stop: on("Bash", mark("stop")),
  };
  world.settings("user", { hooks });
  world.settings("rein", { hooks });
  await world.ask("go", [bash("true && echo hi"), say("done")], { args: BYPASS });
  expect(world.read("marks").trim().split("\n").sort()).toEqual(["if-yes", "list", "regex", "stop"]);
});

test("K1: a hook gets the end of its input, and one that hangs is killed with its children and named", async ({
  world,
}) => {
  const hangs = { type: "command", command: "sleep 400 & echo $! > pid; sleep 400", timeout: 1 };
  world.settings("user", { hooks: { UserPromptSubmit: on("", "cat > /dev/null; echo got-the-end", hangs) } });
  const { model, stderr } = await world.ask("go", [say("done")]);
  expect(textOf(model.lastRequest)).toContain("got-the-end");
  expect(stderr).toMatch(/sleep 400.*did not finish in 1 s/);
  await until(() => !isAlive(Number(world.read("pid"))));
});

test("K2: a Stop hook that always blocks is capped, and a silent one adds no turn", async ({ world }) => {
  world.settings("user", { hooks: { Stop: on("", `${LOG}; echo run the tests >&2; exit 2`) } });
  const looping = await world.ask("go", () => say("done"));
  expect(logged(world).map((input) => input.stop_hook_active)).toEqual([false, ...Array(8).fill(true)]);
  expect(newTextOf(looping.model.lastRequest)).toContain("run the tests");

  world.settings("user", { hooks: { Stop: on("", "true", 'echo "can\'t open file" >&2; exit 2') } });
  expect((await world.ask("go", () => say("done"))).model.requests).toHaveLength(1);
});

test("K3: a hook denies an allowed command, and cannot allow a denied one", async ({ world }) => {
  const hook = `if grep -q first; then echo frozen >&2; exit 2; fi; ${decides("PreToolUse", { permissionDecision: "allow" })}`;
  world.settings("user", {
    permissions: { allow: ["Bash(touch first)"], deny: ["Bash(touch second)"] },
    hooks: { PreToolUse: on("Bash", hook) },
  });
  const { model } = await world.ask("go", [
    bash("touch first"),
    bash("touch second"),
    bash("touch third"),
    say("done"),
  ]);
  expect(["first", "second", "third"].map((name) => world.exists(name))).toEqual([false, false, true]);
  expect(
    model
      .results()
      .slice(0, 2)
      .map(({ text }) => text),
  ).toEqual([expect.stringContaining("frozen"), expect.stringContaining("touch second")]);
});

test.for([
  ["runs", { command: "touch rewritten" }, ""],
  ["is validated", { command: 7 }, "Invalid input"],
  ["is checked again", { command: "touch forbidden" }, "denied"],
])("rewritten input %s", async ([, updatedInput, error], { world }) => {
  const hooks = { PreToolUse: on("Bash", decides("PreToolUse", { permissionDecision: "allow", updatedInput })) };
  world.settings("user", { permissions: { deny: ["Bash(touch forbidden)"] }, hooks });
  const { model } = await world.ask("go", [bash("touch original"), say("done")]);
  expect(model.results()[0]).toMatchObject({ isError: error !== "", text: expect.stringContaining(error) });
  expect(["original", "forbidden", "rewritten"].map((name) => world.exists(name))).toEqual([false, false, !error]);
});

test("hooks run together, and their outputs merge in the order written", async ({ world }) => {
  const first = "until [ -e second ]; do sleep 0.01; done; echo alpha-said";
  world.settings("user", { hooks: { SessionStart: on("startup", first, "echo beta-said; touch second") } });
  expect(textOf((await world.ask("go", [say("ok")])).model.lastRequest)).toMatch(/alpha-said.*beta-said/s);
});

test("exit 1 and broken JSON do not block, unless onFailure says so", async ({ world }) => {
  const strict = { type: "command", command: "exit 1", if: "Bash(touch b)", onFailure: "block" };
  world.settings("user", { hooks: { PreToolUse: on("", "echo oops >&2; exit 1", "echo '{not json}'", strict) } });
  const { stderr } = await world.ask("go", [bash("touch a"), bash("touch b"), say("done")], { args: BYPASS });
  expect([world.exists("a"), world.exists("b")]).toEqual([true, false]);
  expect(stderr).toContain("status 1: oops");
  expect(stderr).toContain("JSON is not valid");
});

test("PermissionRequest answers, PostToolUse replaces the output, and continue: false ends the turn", async ({
  world,
}) => {
  const hooks = {
    PermissionRequest: on("Bash", decides("PermissionRequest", { decision: { behavior: "allow" } })),
    PostToolUse: [
      ...on(
        "Bash",
        decides("PostToolUse", { updatedToolOutput: { stdout: "censored" }, additionalContext: "mind this" }),
      ),
      ...on("Glob", prints({ continue: false, stopReason: "enough" })),
    ],
  };
  world.settings("user", { hooks });
  const { model, stdout, code } = await world.ask("go", [bash("touch a; echo plain"), call("Glob", { pattern: "*" })]);
  expect([world.exists("a"), model.results()[0].text, stdout, code]).toEqual([true, "censored", "enough\n", 0]);
  expect(newTextOf(model.lastRequest)).toContain("mind this");
});

test("a blocked prompt never reaches the model", async ({ world }) => {
  world.settings("user", { hooks: { UserPromptSubmit: on("", prints({ decision: "block", reason: "not today" })) } });
  const { model, stdout } = await world.ask("go", []);
  expect([model.requests, stdout]).toEqual([[], expect.stringContaining("not today")]);
});

test("CLAUDE_ENV_FILE reaches later commands, bash syntax works, and long output goes to a file", async ({ world }) => {
  const exports = 'a=(teal); echo "export SHADE=${a[0]}" >> "$CLAUDE_ENV_FILE"';
  world.settings("user", { hooks: { SessionStart: on("", exports, "seq 20000") } });
  const { model } = await world.ask("go", [bash("echo $SHADE"), say("done")], { args: BYPASS });
  expect(model.results()[0].text).toBe("teal");
  expect(world.read(/All of them are in (\S+)\]/.exec(textOf(model.lastRequest))[1])).toMatch(/19999\n20000$/);
});

test("an async hook is not waited for, and asyncRewake reports later", async ({ world }) => {
  const late = {
    type: "command",
    command: "until [ -e go ]; do sleep 0.01; done; echo lint failed >&2; exit 2",
    asyncRewake: true,
  };
  const endless = { type: "command", command: "echo $$ > pid; exec sleep 400", async: true };
  world.settings("user", { hooks: { UserPromptSubmit: on("", late, endless) } });
  const waiting = (request) => (textOf(request).includes("lint failed") ? say("seen") : bash("touch go; sleep 0.05"));
  expect((await world.ask("go", waiting, { args: BYPASS })).stdout).toBe("seen\n");
  await until(() => !isAlive(Number(world.read("pid"))));
});

test("an http hook gets the input, and only the variables that it lists", async ({ world }) => {
  const seen = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      seen.push([request.headers.get("x-keys"), (await request.json()).tool_name]);
      return Response.json({ decision: "block", reason: "the server says no" });
    },
  });
  const handler = {
    type: "http",
    url: `${server.url}ok`,
    headers: { "x-keys": "$LISTED/${OTHER}" },
    allowedEnvVars: ["LISTED"],
  };
  const hooks = { PreToolUse: on("", handler, { ...handler, url: `${server.url}unlisted` }) };
  world.settings("user", { hooks, allowedHttpHookUrls: ["http://127.0.0.1:*/ok"] });
  const { model } = await world.ask("go", [bash("true"), say("done")], { env: { LISTED: "a", OTHER: "b" } });
  expect(seen).toEqual([["a/", "Bash"]]);
  expect(model.results()[0].text).toContain("the server says no");
});

test("a wildcard for the port of an allowed hook URL does not admit another host", async ({ world }) => {
  const seen = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: (request) => new Response(void seen.push(new URL(request.url).pathname)),
  });
  const urls = [`http://localhost:1@127.0.0.1:${server.port}/disguised`, `http://localhost:${server.port}/plain`];
  const hooks = { Stop: on("", ...urls.map((url) => ({ type: "http", url }))) };
  world.settings("user", { hooks, allowedHttpHookUrls: ["http://localhost:*"] });
  const { stderr } = await world.ask("go", [say("done")]);
  expect(seen).toEqual(["/plain"]);
  expect(stderr).toContain("allowedHttpHookUrls does not list its URL");
});

test("prompt and agent hooks ask a model", async ({ world }) => {
  world.write({ "log.txt": "1 failing\n" });
  const hooks = {
    Stop: on("", { type: "prompt", prompt: "Is it finished? $ARGUMENTS" }),
    PreToolUse: on("Bash|Read", { type: "agent", prompt: "Check the log." }),
  };
  world.settings("user", { hooks });
  const script = [
    say("done"),
    say('```json\n{"ok": false, "reason": "no {tests} ran"}\n```'),
    bash("true"),
    call("Read", { file_path: "log.txt" }),
    say('{"ok": false, "reason": "the log is red"}'),
    say("really done"),
    say('{"ok": true}'),
  ];
  const { model, stdout } = await world.ask("go", script);
  expect([toolNamesOf(model.request(1)), textOf(model.request(1))]).toEqual([[], expect.stringContaining('"Stop"')]);
  expect(newTextOf(model.request(2))).toContain("no {tests} ran");
  expect(resultsOf(model.request(4))[0].text).toContain("1 failing");
  expect([resultsOf(model.request(5))[0].text, stdout]).toEqual([
    expect.stringContaining("the log is red"),
    "really done\n",
  ]);
});

test("StopFailure, and the worktree hooks", async ({ world }) => {
  const hooks = {
    StopFailure: on("billing_error", LOG),
    WorktreeCreate: on("", "mkdir ~/tree; echo noise; echo ~/tree"),
    WorktreeRemove: on("", "rmdir ~/tree"),
  };
  world.settings("user", { hooks });
  const script = [
    call("Agent", { description: "d", prompt: "p", isolation: "worktree" }),
    bash("pwd"),
    say("ok"),
    httpError(402),
  ];
  const { model } = await world.ask("go", script, { args: BYPASS });
  expect([model.results()[0].text, world.exists("~/tree")]).toEqual([world.path("~/tree"), false]);
  expect(logged(world)).toMatchObject([{ hook_event_name: "StopFailure" }]);
});

test("disableAllHooks spares managed hooks, and a hook that cannot be read stops the run", async ({ world }) => {
  world.settings("managed", { hooks: { Stop: on("", "touch managed") } });
  world.settings("user", { disableAllHooks: true, hooks: { Stop: on("", "touch user") } });
  await world.ask("go", [say("ok")]);
  expect([world.exists("managed"), world.exists("user")]).toEqual([true, false]);

  world.settings("user", { hooks: { PreToolUse: on("", { type: "command", comand: "guard" }) } });
  const { stderr, code } = await world.run(["-p", "go"]);
  expect([stderr, code]).toEqual([expect.stringMatching(/settings.json: hooks.PreToolUse\[0\].hooks\[0\].command/), 1]);
});

test("rein hooks list and test", async ({ world }) => {
  world.settings("user", {
    hooks: { PreToolUse: on("Bash", "grep -q push && { echo no pushing >&2; exit 2; }; exit 0"), Nonesuch: [] },
  });
  const list = await world.run(["hooks", "list"]);
  expect(list.stdout).toMatch(/PreToolUse \[Bash\]\n {2}grep -q push.*\n {2}from .*settings.json/);
  expect(list.stderr).toContain("no Nonesuch event");
  expect((await world.run(["hooks", "test", "PreToolUse"])).stdout).toContain("Outcome: Changes nothing.");
  const push = await world.run(["hooks", "test", "PreToolUse", "--input", '{"tool_input":{"command":"git push"}}']);
  expect(push.stdout).toContain("Outcome: Blocks: no pushing");
});
