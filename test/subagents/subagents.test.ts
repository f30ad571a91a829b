import { readdirSync } from "node:fs";
import { declare, fixture } from "../mcp/servers.ts";
import {
  call,
  calls,
  expect,
  hang,
  httpError,
  newTextOf,
  resultsOf,
  say,
  test,
  textOf,
  toolNamesOf,
  until,
} from "../support/fixture.ts";
import { agent, BYPASS, isSubagent } from "./support.ts";

const withoutMarks = (value) => JSON.stringify(value, (key, item) => (key === "cache_control" ? undefined : item));

test("a typed subagent starts blank, with its own tools, model and transcript, and its cost is counted", async ({
  world,
}) => {
  const script = [agent("find the parser", { subagent_type: "explore", model: "haiku" }), say("in a.ts"), say("done")];
  const { model, json } = await world.ask("my private question", script, { args: ["--output-format", "json"] });
  const inner = model.request(1);

  expect(textOf(inner)).toContain("find the parser");
  expect(textOf(inner)).not.toContain("my private question");
  expect(toolNamesOf(inner).sort()).toEqual(["Bash", "Glob", "Grep", "Read", "WebFetch", "WebSearch"]);
  expect(inner.body.model).toContain("haiku");
  expect(resultsOf(model.lastRequest)[0].text).toBe("in a.ts");
  expect(Object.values(json().modelUsage).map((usage) => usage.inputTokens)).toEqual([200, 100]);
  expect(readdirSync(world.transcriptPath(json().session_id).replace(".jsonl", "/subagents"))).toHaveLength(1);
});

test("a fork extends its parent's request byte for byte, and reads its cache", async ({ world }) => {
  const script = [
    calls(agent("look deeper", { subagent_type: "fork" }), call("Glob", { pattern: "*" })),
    say("seen"),
    say("done"),
  ];
  const { model } = await world.ask("the question", script, { signed: true, billed: true });
  const [parent, fork] = model.requests.map((request) => request.body);

  expect(withoutMarks([fork.system, fork.tools])).toBe(withoutMarks([parent.system, parent.tools]));
  expect(withoutMarks(fork.messages).startsWith(withoutMarks(parent.messages).slice(0, -1))).toBe(true);
  expect(newTextOf(model.request(1))).toContain("look deeper");
  expect(model.request(1).usage.cache_read_input_tokens).toBeGreaterThan(2000);
});

test("several run at once", async ({ world }) => {
  const all = Promise.withResolvers();
  let waiting = 0;
  const { stdout } = await world.ask("go", (request) => {
    if (!isSubagent(request)) return request.index === 0 ? calls(agent("a"), agent("b"), agent("c")) : say("done");
    if (++waiting === 3) all.resolve();
    return say("fine", { wait: all.promise });
  });
  expect([stdout, waiting]).toEqual(["done\n", 3]);
});

test("a background subagent has the allowlist, and wakes its parent with the report", async ({ world }) => {
  const parentFinished = Promise.withResolvers();
  const { model, stdout } = await world.ask("go", (request) => {
    if (isSubagent(request)) return say("the answer is 42", { wait: parentFinished.promise });
    if (request.index === 0) return agent("think", { run_in_background: true });
    if (newTextOf(request).includes("the answer is 42")) return say("It is 42.");
    parentFinished.resolve();
    return say("Waiting.");
  });
  expect(stdout).toBe("It is 42.\n");
  expect(toolNamesOf(model.requests.find(isSubagent))).not.toContain("Agent");
});

test("depth and number are limited", async ({ world }) => {
  world.settings("user", { limits: { maxSubagentDepth: 1, maxConcurrentSubagents: 1 } });
  const { model } = await world.ask("go", [calls(agent("a"), agent("b")), say("fine"), say("done")]);
  expect(toolNamesOf(model.request(1))).not.toContain("Agent");
  expect(resultsOf(model.lastRequest).map((result) => result.text)).toEqual(["fine", expect.stringContaining("limit")]);
});

test("a subagent's calls pass the parent's rules, and its denials are listed", async ({ world }) => {
  const script = [agent("write"), call("Write", { file_path: "a", content: "" }), say("denied"), say("done")];
  const { lines } = await world.ask("go", script, { args: ["--output-format", "stream-json"] });
  const [outer, inner] = lines().filter((line) => line.type === "assistant");
  expect(inner.parent_tool_use_id).toBe(outer.message.content[0].id);
  expect(lines().at(-1).permission_denials).toMatchObject([{ tool_name: "Write" }]);
  expect(world.exists("a")).toBe(false);
});

test("a deny rule holds however the type is spelled", async ({ world }) => {
  const script = [agent("x", { subagent_type: "explore" }), say("done")];
  const { model } = await world.ask("go", script, { args: ["--disallowedTools", "Agent(Explore)"] });
  expect(model.results()[0].text).toContain("denied");
});

test("an interrupt reaches a subagent, and the conversation goes on afterwards", async ({ world }) => {
  const model = await world.serve([agent("slow"), hang(), say("back")]);
  const rein = world.spawn(["-p", "go"]);
  void rein.end();
  await until(() => model.requests.length === 2);
  expect((await rein.kill("SIGINT")).code).toBe(130);
  expect((await world.run(["-p", "again", "-c"])).stdout).toBe("back\n");
  expect(resultsOf(model.lastRequest)).toMatchObject([{ isError: true }]);
});

test.for([3, 500])(
  "forks beside each other share the prefix, and call the parent's %i MCP tools",
  async (many, { world }) => {
    declare(world, { s: fixture({ many }) });
    const fork = (prompt) => agent(prompt, { subagent_type: "fork" });
    const { model } = await world.ask(
      "go",
      (request) => {
        if (request.index === 0) return calls(call("Glob", { pattern: "*" }), fork("first"), fork("second"));
        if (newTextOf(request).includes("You are a fork")) return call("CallTool", { name: "mcp__s__echo" });
        return say(resultsOf(request).at(-1).text);
      },
      { args: BYPASS, signed: true },
    );
    const prefixes = model.requests.map(({ body }) => withoutMarks([body.system, body.tools]));
    expect(new Set(prefixes).size).toBe(1);
    expect(resultsOf(model.lastRequest).slice(1)).toMatchObject(Array(2).fill({ text: "called echo {}" }));
  },
);

test("a fork edits a file that its parent read", async ({ world }) => {
  world.write({ "a.txt": "one\n" });
  const script = [
    call("Read", { file_path: "a.txt" }),
    agent("fix it", { subagent_type: "fork" }),
    call("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" }),
    say("fixed"),
    say("done"),
  ];
  await world.ask("go", script, { args: BYPASS });
  expect(world.read("a.txt")).toBe("two\n");
});

test("a background failure reaches the parent, and the output file that it names", async ({ world }) => {
  const { model } = await world.ask("go", (request) => {
    if (isSubagent(request)) return httpError(400);
    return request.index === 0 ? agent("a", { run_in_background: true }) : say("done");
  });
  const [, path] = /failed\. Its output is in (\S+)\./.exec(textOf(model.lastRequest));
  expect(world.read(path)).toContain("did not finish");
});

test("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS keeps a subagent in the foreground", async ({ world }) => {
  const script = [agent("a", { run_in_background: true }), say("the report"), say("done")];
  const { model } = await world.ask("go", script, { env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" } });
  expect(resultsOf(model.lastRequest)[0].text).toBe("the report");
});

test("a skill that forks before the first request still gives the fork a prompt and tools", async ({ world }) => {
  world.write({ "~/.claude/skills/aside/SKILL.md": "---\ncontext: fork\nagent: fork\n---\nLook." });
  const { model } = await world.ask("/aside", [say("seen")]);
  expect([isSubagent(model.request(0)), toolNamesOf(model.request(0))]).toEqual([
    false,
    expect.arrayContaining(["Read"]),
  ]);
});
