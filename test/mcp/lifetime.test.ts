import { call, expect, hang, isAlive, newTextOf, say, test, textOf, until } from "../support/fixture.ts";
import { ALLOW, declare, fixture } from "./servers.ts";

const STREAM = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

test("M2: a silent server times out visibly, and a noisy one connects", async ({ world }) => {
  declare(world, { silent: fixture({ waitFor: "never" }), noisy: fixture({ noise: 1_000_000 }) });
  const script = [call("mcp__noisy__echo"), say("done")];
  const { model, stderr, code } = await world.ask("go", script, { args: ALLOW, env: { MCP_TIMEOUT: "3000" } });
  expect(stderr).toContain("The MCP server silent is not connected. It did not answer within 3000 ms");
  expect([model.results()[0].text, code]).toEqual(["called echo {}", 0]);
});

test("M2: the terminal does not wait, and a late server arrives as a reminder", async ({ world }) => {
  declare(world, { slow: fixture({ waitFor: "go" }) });
  const release = () => {
    world.write({ go: "" });
    return call("ToolSearch", { query: "echo" });
  };
  const model = await world.serve([release, call("CallTool", { name: "mcp__slow__echo" }), say("all finished")]);
  const terminal = world.terminal(["--allowedTools", "mcp__slow", "--", "begin"]);
  await terminal.waitFor("all finished");

  expect(textOf(model.request(0))).toContain("slow is starting");
  expect(newTextOf(model.request(1))).toContain("named mcp__slow__*: echo");
  expect(model.results()[1].text).toBe("called echo {}");
  expect(model.lastRequest.body.tools).toEqual(model.request(0).body.tools);
});

test.for(["exit", "SIGTERM", "SIGKILL"] as const)("M3: wrapper and server end on %s", async (ending, { world }) => {
  const { command, args } = fixture({ pidFile: "pids", stubborn: true });
  world.write({ "wrapper.sh": '#!/bin/sh\n"$@"\necho unreachable\n' });
  declare(world, { wrapped: { command: world.path("wrapper.sh"), args: [command, ...args] } });
  const model = await world.serve([ending === "exit" ? say("bye") : hang()]);
  const rein = world.spawn(["-p", "go"]);
  rein.end();
  await until(() => model.requests.length > 0);
  if (ending !== "exit") process.kill(rein.pid, ending);

  const pids = world.read("pids").split(" ").map(Number);
  expect(pids).toHaveLength(2);
  await until(() => !pids.some(isAlive));
});

test("a crash is explained, and the next call starts the server again", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["crash", "echo"] }) });
  const script = [call("mcp__s__crash"), call("mcp__s__echo"), say("done")];
  const { model } = await world.ask("go", script, { args: ALLOW });
  const [crash, echo] = model.results();
  expect(crash.text).toContain("It exited with status 3. It last said: out of cheese");
  expect(echo.text).toBe("called echo {}");
});

test("a message past the limit is refused", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["big"] }) });
  world.settings("user", { limits: { mcpMessageMaxChars: 100_000 } });
  const { stderr, code } = await world.run(["mcp", "call", "s", "big", '{"size":5000000}']);
  expect([stderr, code]).toEqual([expect.stringContaining("more than 100000 characters"), 1]);
});

test("a message that is nested too deeply fails its call", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["deep"] }) });
  const { stderr, code } = await world.run(["mcp", "call", "s", "deep"]);
  expect([stderr, code]).toEqual([expect.stringContaining("nested more than 200 levels"), 1]);
});

test("/mcp disable lasts, and leaves Claude Code's file alone", async ({ world }) => {
  declare(world, { s: fixture() });
  const before = world.read("~/.claude.json");
  const slash = async (text: string) => (await world.ask(text, [])).stdout;
  expect(await slash("/mcp")).toBe("s (user): connected, 1 tool, 0 prompts\n");
  await slash("/mcp disable s");
  expect(await slash("/mcp")).toBe("s (user): disabled\n");
  expect(await slash("/mcp enable s")).toContain("connected");
  expect(world.read("~/.claude.json")).toBe(before);
});

test("a server's timeout that is too long for a timer does not end at once", async ({ world }) => {
  declare(world, { s: { ...fixture({ tools: ["big"] }), timeout: 9_999_999_999 } });
  const { stderr, code } = await world.run(["mcp", "call", "s", "big", '{"size":5000000}']);
  expect([stderr, code]).toEqual(["", 0]);
});

test("a call that runs past the server's timeout is cancelled", async ({ world }) => {
  declare(world, { s: { ...fixture({ tools: ["stall"] }), timeout: 1000 } });
  const finish = () => until(() => world.exists("cancelled")).then(() => say("done"));
  const { model } = await world.ask("go", [call("mcp__s__stall"), finish], { args: ALLOW });
  expect(model.results()[0]).toMatchObject({ isError: true, text: expect.stringContaining("timed out") });
});

test("an interrupt cancels the call at the server", async ({ world }) => {
  declare(world, { s: fixture({ tools: ["stall"] }) });
  await world.serve([call("mcp__s__stall")]);
  const rein = world.spawn(["-p", ...STREAM, ...ALLOW]);
  rein.sendUser("go");
  await until(() => world.exists("stalled"));
  rein.send({ type: "control_request", request_id: "1", request: { subtype: "interrupt" } });
  await rein.waitForLine({ type: "result" });
  await expect.poll(() => world.exists("cancelled")).toBe(true);
});

test("/reload-plugins starts a plugin's new server", async ({ world }) => {
  world.write({ "~/kit/.claude-plugin/plugin.json": { name: "kit" } });
  const model = await world.serve([call("mcp__plugin_kit_tea__echo"), say("done")]);
  const rein = world.spawn(["-p", ...STREAM, "--plugin-dir", world.path("~/kit"), ...ALLOW]);
  for (const prompt of ["/mcp", "/reload-plugins", "go"]) {
    rein.sendUser(prompt);
    await rein.waitForLine({ type: "result" });
    world.write({ "~/kit/.mcp.json": { tea: fixture() } });
  }
  expect(model.results()[0].text).toBe("called echo {}");
});

test.for(["the end of input", "SIGTERM"])("%s does not wait for a server that hangs", async (ending, { world }) => {
  declare(world, { silent: fixture({ waitFor: "never", pidFile: "pid" }) });
  const rein = world.spawn(STREAM, { env: { MCP_TIMEOUT: "600000" } });
  rein.send({ type: "control_request", request_id: "1", request: { subtype: "initialize" } });
  await until(() => world.exists("pid"));
  if (ending === "SIGTERM") rein.sendUser("hi");
  const { code } = await (ending === "SIGTERM" ? rein.kill("SIGTERM") : rein.end());
  expect(code).toBe(ending === "SIGTERM" ? 143 : 0);
  await until(() => world.processes().length === 0);
});

test("servers hear of a directory that is added", async ({ world }) => {
  declare(world, { s: fixture() });
  world.write({ "../more/a": "" });
  await world.serve([say("one"), say("two")]);
  const rein = world.spawn(STREAM);
  for (const prompt of ["hi", "/add-dir ../more", "again"]) rein.sendUser(prompt);
  await until(() => world.exists("roots.json") && world.read("roots.json"));
  expect(world.readJson("roots.json").roots.map(({ name }) => name)).toEqual(["project", "more"]);
  await rein.end();
});
