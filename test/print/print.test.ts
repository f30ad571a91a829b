import { statSync } from "node:fs";
import {
  call,
  calls,
  expect,
  hang,
  lacks,
  say,
  systemOf,
  test,
  textOf,
  toolNamesOf,
  until,
} from "../support/fixture.ts";

const BYPASS = ["--dangerously-skip-permissions"];
const ID = "11111111-2222-4333-8444-555555555555";

test("a coding task runs from the failing test to the fix", async ({ world }) => {
  world.initGit({ "sum.sh": "echo $(($1 - $2))\n", "test.sh": '[ "$(sh sum.sh 2 3)" = 5 ] && echo passed\n' });
  const script = [
    call("Bash", { command: "sh test.sh" }),
    calls(call("Grep", { pattern: "echo", glob: "sum*" }), call("Read", { file_path: "sum.sh" })),
    call("Edit", { file_path: "sum.sh", old_string: "$1 - $2", new_string: "$1 + $2" }),
    call("Bash", { command: "sh test.sh" }),
    say("Fixed."),
  ];
  const args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(sh test.sh)"];
  const { model, stdout, code } = await world.ask("fix the failing test", script, { args });

  expect(model.results().map((result) => result.isError)).toEqual([true, false, false, false, false]);
  expect(model.results()[4].text).toContain("passed");
  expect([stdout, code]).toEqual(["Fixed.\n", 0]);
});

test("the prompt comes from the argument, standard input or both", async ({ world }) => {
  const model = await world.serve(() => say("ok"));
  await world.run(["-p"], { stdin: "\ufeffonly 東京" });
  await world.run(["-p", "explain"], { stdin: "a log" });
  expect(textOf(model.request(0))).toContain("\nonly 東京");
  expect(textOf(model.request(1))).toContain("explain\n\na log");
});

test("json gives one result with the cost and the denials", async ({ world }) => {
  const script = [call("Write", { file_path: "a.txt", content: "x" }), say("could not")];
  const { json } = await world.ask("write", script, { args: ["--output-format", "json", "--model", "haiku"] });
  expect(json()).toMatchObject({
    type: "result",
    subtype: "success",
    is_error: false,
    result: "could not",
    num_turns: 2,
    stop_reason: "end_turn",
    terminal_reason: "completed",
    usage: { input_tokens: 200, output_tokens: 20 },
    permission_denials: [{ tool_name: "Write", tool_input: { file_path: "a.txt" } }],
  });
  expect(json().total_cost_usd).toBeCloseTo((200 * 0.1 + 20 * 0.5) / 1e6, 10);
  expect(world.exists("a.txt")).toBe(false);
});

test("stream-json gives init, a line for each block, results, and one result", async ({ world }) => {
  world.write({ "a.txt": "one\n" });
  const script = [call("Read", { file_path: "a.txt" }, { text: "Looking." }), say("done")];
  const { lines } = await world.ask("read", script, { args: ["--output-format", "stream-json", "--verbose"] });
  expect(lines().map((line) => line.type)).toEqual(["system", "assistant", "assistant", "user", "assistant", "result"]);
  expect(lines()[0]).toMatchObject({ subtype: "init", permissionMode: "default", apiKeySource: "ANTHROPIC_API_KEY" });
  expect(lines()[3].tool_use_result).toMatchObject({ type: "text", file: { filePath: world.path("a.txt") } });
  expect(new Set(lines().map((line) => line.session_id)).size).toBe(1);
  expect(new Set(lines().map((line) => line.uuid)).size).toBe(6);
});

test("calls that change things run in order, and bad calls get an error result", async ({ world }) => {
  const script = [
    calls(
      call("Bash", { command: "sleep 0.1; echo one >> log" }),
      call("Nonesuch", {}),
      call("Read", { path: "log" }),
      call("Bash", { command: "echo two >> log" }),
      call("Read", { file_path: "log" }),
    ),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: BYPASS });
  const [, unknown, invalid, , read] = model.results();
  expect(unknown.text).toContain("no tool named Nonesuch");
  expect(invalid.text).toContain("file_path");
  expect(read.text).toMatch(/one\n.*two/);
});

test.for([
  ["--max-turns", "2", "error_max_turns", 2],
  ["--max-budget-usd", "0.0001", "error_max_budget_usd", 1],
])("%s stops the run, which can be continued", async ([flag, value, subtype, requests], { world }) => {
  const { model, json, code } = await world.ask("go", () => call("Glob", { pattern: "*" }), {
    args: [flag, value, "--output-format", "json"],
  });
  expect([json().subtype, json().is_error, code, model.requests.length]).toEqual([subtype, true, 1, requests]);
  expect((await world.ask("more", [say("ok")], { args: ["--continue"] })).stdout).toBe("ok\n");
});

test("the system prompt, tool and effort flags shape the request", async ({ world }) => {
  world.write({ "extra.md": "Be terse." });
  const args = ["--system-prompt", "You are a poet.", "--append-system-prompt-file", "extra.md", "--effort", "low"];
  const { model } = await world.ask("hi", [say("ok")], { args: [...args, "--tools", "Read,Bash"] });
  expect(systemOf(model.lastRequest)).toBe("You are a poet.\n\nBe terse.");
  expect(toolNamesOf(model.lastRequest)).toEqual(["Read", "Bash"]);
  expect(model.lastRequest.body.output_config).toEqual({ effort: "low" });

  const bare = await world.ask("hi", [say("ok")], { args: ["--tools", "", "--system-prompt", ""] });
  expect([systemOf(bare.model.lastRequest), toolNamesOf(bare.model.lastRequest)]).toEqual(["", []]);
});

test("a conversation is resumed by id or name, and forked without touching the original", async ({ world }) => {
  await world.ask("first words", [say("one")], { args: ["--session-id", ID, "--name", "mine"] });
  expect(statSync(world.transcriptPath(ID)).mode & 0o777).toBe(0o600);

  const resumed = await world.ask("second words", [say("two")], { args: ["-r", "mine", "--output-format", "json"] });
  expect(resumed.json()).toMatchObject({ session_id: ID, usage: { input_tokens: 100 } });
  expect(Object.values(resumed.json().modelUsage)).toMatchObject([{ inputTokens: 200 }]);

  const before = world.transcript(ID);
  const args = ["--resume", ID, "--fork-session", "--output-format", "json"];
  const fork = await world.ask("third words", [say("three")], { args });
  expect(fork.json().session_id).not.toBe(ID);
  expect(textOf(fork.model.lastRequest)).toMatch(/first words.*one.*second words.*two.*third words/s);
  expect(world.transcript(ID)).toEqual(before);
});

test("--no-session-persistence leaves nothing to continue", async ({ world }) => {
  await world.ask("secret", [say("ok")], { args: ["--no-session-persistence"] });
  const { stderr, code } = await world.run(["-p", "again", "--continue"]);
  expect([stderr, code]).toEqual([expect.stringContaining("no conversation to continue"), 1]);
});

test.for([
  ["SIGINT", 130, ["error_during_execution"]],
  ["SIGTERM", 143, []],
])("%s ends the run", async ([signal, status, subtypes], { world }) => {
  const model = await world.serve([hang()]);
  const rein = world.spawn(["-p", "go", "--output-format", "json"]);
  void rein.end();
  await until(() => model.requests.length === 1);
  const { code, lines } = await rein.kill(signal);
  expect([code, lines().map((line) => line.subtype)]).toEqual([status, subtypes]);
});

test.for([
  [["--nonesuch"], "rein: Unknown option '--nonesuch'"],
  [["mcp", "lst"], "rein: Unknown command 'lst'\n(Did you mean list?)"],
  [["--model", "sonnet", "mcp", "list"], "Put the command before its flags"],
  [["config", "list"], "Use /config"],
  [["setup-token"], "rein auth login"],
  [["-p"], "There is no prompt"],
  [["-p", "x", "--max-turns", "many"], "whole number"],
  [["-p", "x", "--session-id", "7"], "UUID"],
  [["-p", "x", "--resume", "nonesuch"], "No conversation"],
  [["-p", "x", "--system-prompt-file", "nonesuch"], "does not exist"],
  [["-p", "x", "--json-schema", '{"type":"thing"}'], "not a valid JSON Schema"],
  [["-p", "x", "--agent", "nonesuch"], "no agent"],
  [["-p", "/nonesuch"], "no command /nonesuch"],
])("%j gives a message and no stack trace", async ([args, message], { world }) => {
  const { stdout, stderr, code } = await world.run(args);
  expect(stdout + stderr).toContain(message);
  expect(stdout + stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
});

test("oversized input and a full output disk are refused by name", async ({ world }) => {
  await world.serve(() => say("ok"));
  const big = await world.run(["-p"], { stdin: "x".repeat(11_000_000) });
  expect([big.stderr, big.code]).toEqual([expect.stringContaining("Save it to a file"), 1]);
  const full = await world.run(["-p", "hi"], { wrap: ["sh", "-c", 'exec "$@" >/dev/full', "sh"] });
  expect([full.stderr, full.code]).toEqual([expect.stringContaining("Free some space"), 1]);
});

test.skipIf(lacks("tracing"))("rein connects to the model endpoint and nowhere else", async ({ world }) => {
  world.initGit({ "a.txt": "one\n" });
  const script = [calls(call("Grep", { pattern: "one" }), call("Bash", { command: "echo hi" })), say("done")];
  const wrap = ["strace", "-f", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", world.path("~/trace")];
  const { model, stdout } = await world.ask("go", script, { args: BYPASS, wrap });
  const addresses = world.read("~/trace").match(/sa_family=AF_INET[^}]*/g);
  expect(stdout).toBe("done\n");
  expect([...new Set(addresses)]).toEqual([
    `sa_family=AF_INET, sin_port=htons(${new URL(model.url).port}), sin_addr=inet_addr("127.0.0.1")`,
  ]);
});

test("a misspelt name in --tools is reported", async ({ world }) => {
  const { stderr } = await world.ask("hi", [say("ok")], { args: ["--tools", "Read,bash"] });
  expect(stderr).toContain("--tools names bash,");
});

test("a server's own tool call that it never finished does not spoil the history", async ({ world }) => {
  const blocks = [{ type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} }];
  const { stdout } = await world.ask("hi", [{ blocks }, say("ok")]);
  expect(stdout).toBe("ok\n");
});
