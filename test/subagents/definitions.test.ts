import { call, expect, resultsOf, say, systemOf, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { agent, BYPASS, bash, define } from "./support.ts";

const write = (file_path) => call("Write", { file_path, content: "x" });
const logs = (event, text) => ({ [event]: [{ hooks: [{ type: "command", command: `echo ${text} >> log` }] }] });
const TEA = { "~/.claude/skills/tea/SKILL.md": "---\ndescription: Brews\n---\nSteep for four minutes." };

test("a file gives a subagent its prompt, model, tools, skills and hooks, which end with it", async ({ world }) => {
  world.write(TEA);
  const hooks = { ...logs("PreToolUse", "call"), ...logs("Stop", "stop") };
  define(world, "scout", { model: "haiku", tools: "Read, Glob, LS", disallowedTools: "Read", skills: ["tea"], hooks });
  const glob = call("Glob", { pattern: "*" });
  const script = [agent("look", { subagent_type: "scout" }), glob, say("seen"), glob, say("done")];
  const { model } = await world.ask("go", script);
  const inner = model.request(1);

  expect([systemOf(inner), toolNamesOf(inner)]).toEqual([expect.stringContaining("I am scout."), ["Glob"]]);
  expect(inner.body.model).toContain("haiku");
  expect(textOf(inner)).toContain("Steep for four minutes.");
  expect(world.read("log")).toBe("call\nstop\n");
});

test.for([
  { own: "bypassPermissions", parent: "default", writes: false },
  { own: "acceptEdits", parent: "plan", writes: false },
  { own: "plan", parent: "acceptEdits", writes: false },
  { own: "default", parent: "bypassPermissions", writes: false },
  { own: "bypassPermissions", parent: "acceptEdits", writes: true },
])("$own under $parent is the narrower of the two", async ({ own, parent, writes }, { world }) => {
  define(world, "worker", { permissionMode: own });
  const script = [agent("write", { subagent_type: "worker" }), write("a"), say("tried"), say("done")];
  await world.ask("go", script, { args: ["--permission-mode", parent] });
  expect(world.exists("a")).toBe(writes);
});

test("a wildcard in disallowedTools may stand anywhere in the name, as in a rule", async ({ world }) => {
  define(world, "scout", { tools: "Read, Edit, NotebookEdit", disallowedTools: "*Edit" });
  const { model } = await world.ask("go", [agent("look", { subagent_type: "scout" }), say("seen"), say("done")]);
  expect(toolNamesOf(model.request(1))).toEqual(["Read"]);
});

test("maxTurns ends a subagent, and a silent one still gives a report", async ({ world }) => {
  define(world, "brief", { maxTurns: 1 });
  const { model } = await world.ask("go", (request) => {
    if (systemOf(request).includes("I am brief")) return call("Glob", { pattern: "*" });
    if (!systemOf(request).includes("You are rein")) return say("", { blocks: [] });
    return [agent("a", { subagent_type: "brief" }), agent("b"), say("done")][resultsOf(request).length];
  });
  expect(resultsOf(model.lastRequest).map(({ text }) => text)).toEqual([
    expect.stringContaining("turn limit"),
    expect.stringMatching(/\w/),
  ]);
});

test("cd does not last in a subagent, nor move its parent", async ({ world }) => {
  world.write({ "sub/a": "" });
  const script = [agent("a"), bash("cd sub"), bash("pwd"), say("fine"), bash("pwd"), say("done")];
  const { model } = await world.ask("go", script, { args: BYPASS });
  expect([3, 5].map((index) => resultsOf(model.request(index)).at(-1).text)).toEqual([world.project, world.project]);
});

test("--agent brings the definition's prompt, model, effort, tools, skills and hooks", async ({ world }) => {
  world.write(TEA);
  const hooks = logs("Stop", "stop");
  define(world, "boss", { model: "opus", effort: "low", tools: "Glob", skills: ["tea"], hooks });
  const { model } = await world.ask("go", [say("done")], { args: ["--agent", "boss"] });
  const request = model.request(0);

  expect([systemOf(request), toolNamesOf(request)]).toEqual([expect.stringContaining("I am boss."), ["Glob"]]);
  expect(request.body).toMatchObject({ model: expect.stringContaining("opus"), output_config: { effort: "low" } });
  expect([textOf(request), world.read("log")]).toEqual([expect.stringContaining("Steep for four"), "stop\n"]);

  const resumed = await world.ask("more", [say("done")], { args: ["--agent", "boss", "-c"] });
  expect(textOf(resumed.model.request(0)).match(/Steep for four/g)).toHaveLength(1);
});

test("--agent narrows the starting mode, unless a flag chooses one", async ({ world }) => {
  world.settings("user", { permissions: { defaultMode: "acceptEdits" } });
  define(world, "careful", { permissionMode: "plan" });
  define(world, "bold", { permissionMode: "bypassPermissions" });
  await world.ask("go", [write("a"), say("done")], { args: ["--agent", "careful"] });
  await world.ask("go", [write("../b"), say("done")], { args: ["--agent", "bold"] });
  await world.ask("go", [write("c"), say("done")], { args: ["--agent", "careful", ...BYPASS] });
  expect(["a", "../b", "c"].map((path) => world.exists(path))).toEqual([false, false, true]);
});

test("Agent(a, b) limits the types, forks included, however they are spelled", async ({ world }) => {
  define(world, "boss", { tools: "Agent(explore)" });
  const script = [
    agent("a", { subagent_type: "fork" }),
    agent("b"),
    agent("c", { subagent_type: "Explore" }),
    say("found"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ["--agent", "boss"] });
  expect(resultsOf(model.lastRequest).map(({ isError }) => isError)).toEqual([true, true, false]);
});

test("subagents spend the run's budget", async ({ world }) => {
  const costly = call("Glob", { pattern: "*" }, { usage: { output_tokens: 1_000_000 } });
  const args = ["--max-budget-usd", "1", "--output-format", "json"];
  const { json, model } = await world.ask("go", [agent("a"), costly], { args });
  expect([json().subtype, model.requests.length]).toEqual(["error_max_budget_usd", 2]);
  expect(json().total_cost_usd).toBeGreaterThan(1);
});

test("/context runs no command of a skill that --agent preloads", async ({ world }) => {
  world.write({ "~/.claude/skills/tea/SKILL.md": "!`touch ran` Steep." });
  define(world, "boss", { skills: ["tea"] });
  const args = ["--agent", "boss", ...BYPASS];
  await world.run(["-p", "/context", ...args]);
  expect(world.exists("ran")).toBe(false);
  await world.ask("go", [say("done")], { args });
  expect(world.exists("ran")).toBe(true);
});
