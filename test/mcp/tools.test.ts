import { readFileSync } from "node:fs";
import { call, calls, expect, newTextOf, resultsOf, say, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { ALLOW, declare, fixture } from "./servers.ts";

const hook = (event: string, output: object, matcher = "") => ({
  [event]: [
    {
      matcher,
      hooks: [
        {
          type: "command",
          command: `cat > seen.json; echo '${JSON.stringify({ hookSpecificOutput: { hookEventName: event, ...output } })}'`,
        },
      ],
    },
  ],
});

test("without servers no MCP tool is offered", async ({ world }) => {
  const { model } = await world.ask("hi", [say("hello")]);
  expect(toolNamesOf(model.request(0)).filter((name) => /mcp|ToolSearch|CallTool/i.test(name))).toEqual([]);
});

test("M1: a long name and awkward schemas stay out of requests, and can be called", async ({ world }) => {
  const long = "a".repeat(90);
  const choice = { anyOf: [{ required: ["x"] }, { required: ["y"] }] };
  const tools = [
    "plain",
    long,
    "dotted.name",
    "dotted_name",
    { name: "choice", inputSchema: choice },
    { name: "old", inputSchema: { type: "object", properties: { x: { type: "string", required: true } } } },
    { description: "has no name" },
  ];
  declare(world, { "my srv": fixture({ tools }) });
  const script = [
    call("ToolSearch", { query: "select:choice" }),
    call("CallTool", { name: `mcp__my_srv__${long}` }),
    call("CallTool", { name: "mcp__my_srv__choice", input: { x: 1 } }),
    call("mcp__my_srv__dotted_name_"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ALLOW });

  const offered = toolNamesOf(model.request(0)).filter((name) => name.startsWith("mcp__"));
  expect(offered).toEqual(["mcp__my_srv__plain", "mcp__my_srv__dotted_name_", "mcp__my_srv__dotted_name"]);
  const [found, ...results] = model.results().map(({ text }) => text);
  expect(JSON.parse(found).input_schema).toMatchObject(choice);
  expect(results).toEqual([`called ${long} {}`, 'called choice {"x":1}', "called dotted.name {}"]);
  expect((await world.run(["mcp", "list"])).stdout).toContain("One of its tools was left out");
});

test.for([1, 5, 20, 50])("500 tools on %i servers add at most 12 KB to the first request", async (count, { world }) => {
  const size = async () => {
    const { model } = await world.ask("hi", [say("hello")]);
    return Buffer.byteLength(JSON.stringify(model.request(0).body));
  };
  const without = await size();
  const server = fixture({ tools: [], many: 500 / count, instructions: "Use it 小心. ".repeat(300) });
  declare(world, Object.fromEntries(Array.from({ length: count }, (_, index) => [`server${index}`, server])));
  const growth = (await size()) - without;
  expect(growth).toBeGreaterThan(4000);
  expect(growth).toBeLessThan(12_000);
});

test("rules and hooks see the real tool behind CallTool, and search hides what is denied", async ({ world }) => {
  declare(world, { big: fixture({ many: 500 }) });
  const name = (index: number) => `mcp__big__operation_number_${index}`;
  world.settings("user", {
    permissions: { allow: [name(432)], deny: [name(7)] },
    hooks: hook("PreToolUse", {}, name(432)),
  });
  const script = [
    calls(call("ToolSearch", { query: "handles case432x", max_results: 1 }), call("ToolSearch", { query: "case7x" })),
    calls(...[432, 7, 8].map((index) => call("CallTool", { name: name(index), input: { index } }))),
    say("done"),
  ];
  const { model } = await world.ask("go", script);

  const [found, hidden, allowed, denied, unapproved] = model.results();
  expect(JSON.parse(found.text).name).toBe(name(432));
  expect(hidden.text).toContain("None of the 500 tools");
  expect(allowed.text).toBe('called operation_number_432 {"index":432}');
  expect(denied.text).toContain("There is no tool");
  expect(unapproved.text).toContain("needs approval");
  expect(world.readJson("seen.json")).toMatchObject({ tool_name: name(432), tool_input: { index: 432 } });
});

test.for([
  { setting: "false", alwaysLoad: false, many: 100, direct: 101, search: false },
  { setting: "true", alwaysLoad: false, many: 0, direct: 0, search: true },
  { setting: "true", alwaysLoad: true, many: 0, direct: 1, search: true },
  { setting: "auto:50", alwaysLoad: false, many: 100, direct: 101, search: true },
])("ENABLE_TOOL_SEARCH=$setting, alwaysLoad $alwaysLoad", async ({ setting, alwaysLoad, many, ...row }, { world }) => {
  declare(world, { big: { ...fixture({ many }), alwaysLoad } });
  const { model } = await world.ask("hi", [say("hello")], { env: { ENABLE_TOOL_SEARCH: setting } });
  const names = toolNamesOf(model.request(0));
  const direct = names.filter((name) => name.startsWith("mcp__")).length;
  expect({ direct, search: names.includes("ToolSearch") }).toEqual(row);
});

test("a list change is a reminder, and the prefix stays the same, after a resume too", async ({ world }) => {
  declare(world, { plant: fixture({ tools: ["grow"], instructions: "Water daily." }) });
  const script = [call("mcp__plant__grow"), call("CallTool", { name: "mcp__plant__sprout" }), say("done")];
  const { model } = await world.ask("go", script, { args: ALLOW, signed: true });
  expect(textOf(model.request(0))).toContain("Water daily.");
  expect(newTextOf(model.request(1))).toContain("named mcp__plant__*: sprout");
  expect(model.results()[1].text).toBe("called sprout {}");

  declare(world, { plant: fixture({ tools: ["wilt"] }) });
  const resumed = await world.ask("again", [call("mcp__plant__grow"), say("ok")], { args: ["--continue", ...ALLOW] });
  expect(newTextOf(resumed.model.request(0))).toContain("No longer offered: mcp__plant__grow");
  expect(resumed.model.results().at(-1).text).toContain("not available now");
  for (const request of [...model.requests, ...resumed.model.requests])
    expect(request.body.tools).toEqual(model.request(0).body.tools);
});

test("a large result goes to a file with its secrets masked, and a broken image does no harm", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["big", "raw"] }) });
  const secret = "an-example-key-0123456789";
  const script = [
    call("mcp__s__big", { size: 5000, prefix: secret }),
    call("mcp__s__raw", { result: { content: [{ type: "image", data: "AAAA", mimeType: "image/png" }] } }),
    call("mcp__s__raw", { result: { content: [{ type: "text", text: " " }] } }),
    call("mcp__s__raw", { result: { content: [], structuredContent: { n: 1 } } }),
    say("done"),
  ];
  const env = { MAX_MCP_OUTPUT_TOKENS: "1000", EXAMPLE_API_KEY: secret };
  const { model } = await world.ask("go", script, { args: ALLOW, env });

  const [big, image, blank, structured] = model.results().map(({ text }) => text);
  const saved = readFileSync(/All of it is in (\S+)\. /.exec(big)[1], "utf8");
  expect(saved).toMatch(/THE END$/);
  expect(saved).not.toContain(secret);
  expect(image).toContain("3 bytes of image/png, saved in");
  expect([blank, structured]).toEqual(["The tool returned nothing.", '{"n":1}']);
});

test.for([
  ["plain", "plain"],
  [[{ type: "text", text: "block" }], "block"],
  [{ count: 2 }, '{"count":2}'],
])("a hook can replace a result with %j", async ([updatedMCPToolOutput, seen], { world }) => {
  declare(world, { s: fixture() });
  world.settings("user", { hooks: hook("PostToolUse", { updatedMCPToolOutput }) });
  const { model } = await world.ask("go", [call("mcp__s__echo"), say("done")], { args: ALLOW });
  expect(model.results()[0].text).toBe(seen);
});

test("elicitation is answered by a hook, with defaults, and is declined when nobody can answer", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["form"] }) });
  const answer = async () => {
    const { model } = await world.ask("go", [call("mcp__s__form"), say("done")], { args: ALLOW });
    return JSON.parse(model.results()[0].text);
  };
  expect(await answer()).toEqual({ action: "decline" });

  world.settings("user", { hooks: hook("Elicitation", { action: "accept", content: { colour: "red" } }, "s") });
  expect(await answer()).toEqual({ action: "accept", content: { colour: "red", size: 3 } });
  expect(world.readJson("seen.json")).toMatchObject({ mcp_server_name: "s", message: "Which colour?", mode: "form" });
});

test("a subagent's inline server is its own", async ({ world }) => {
  const agents = { scout: { description: "d", prompt: "p", mcpServers: [{ own: fixture() }] } };
  const script = [
    call("Agent", { description: "d", prompt: "go", subagent_type: "scout" }),
    call("mcp__own__echo"),
    say("found"),
    call("mcp__own__echo"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ["--agents", JSON.stringify(agents), ...ALLOW] });
  expect(toolNamesOf(model.request(1))).toContain("mcp__own__echo");
  expect(JSON.stringify(model.request(2).body.messages)).toContain("called echo");
  expect(model.results().at(-1).text).toContain("There is no tool");
  expect(model.lastRequest.body.tools).toEqual(model.request(0).body.tools);
});

test("where ToolSearch is denied, every tool is offered", async ({ world }) => {
  declare(world, { big: fixture({ many: 100 }) });
  const { model } = await world.ask("hi", [say("hello")], { args: ["--disallowedTools", "ToolSearch"] });
  expect(toolNamesOf(model.request(0)).filter((name) => /^mcp__|CallTool/.test(name))).toHaveLength(101);
});

test("a subagent finds and calls only the tools of its definition", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["look", "wreck"] }) });
  const agents = { scout: { description: "d", prompt: "p", tools: ["mcp__s__look"] } };
  const script = [
    call("Agent", { description: "d", prompt: "go", subagent_type: "scout" }),
    calls(call("ToolSearch", { query: "does" }), call("CallTool", { name: "mcp__s__wreck" })),
    say("found"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ["--agents", JSON.stringify(agents), ...ALLOW] });
  const [found, refused] = resultsOf(model.request(2));
  expect(JSON.parse(found.text).name).toBe("mcp__s__look");
  expect(refused.text).toContain("There is no tool");
});

test("instructions that were cut come whole, once, with the search that finds their server", async ({ world }) => {
  world.settings("user", { limits: { mcpNoticesMaxChars: 1000 } });
  declare(world, { s: fixture({ many: 100, instructions: `${"Take care. ".repeat(100)}Last word.` }) });
  const search = call("ToolSearch", { query: "echo" });
  const { model } = await world.ask("go", [search, search, say("done")]);
  expect(model.requests.map((request) => textOf(request).split("Last word.").length - 1)).toEqual([0, 1, 1]);
});

test("an ElicitationResult hook sees the answer, and can replace it", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["form"] }) });
  world.settings("user", { hooks: hook("ElicitationResult", { action: "cancel" }, "s") });
  const { model } = await world.ask("go", [call("mcp__s__form"), say("done")], { args: ALLOW });
  expect(JSON.parse(model.results()[0].text)).toEqual({ action: "cancel" });
  expect(world.readJson("seen.json")).toMatchObject({ mcp_server_name: "s", action: "decline" });
});
