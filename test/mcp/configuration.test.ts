import { statSync } from "node:fs";
import { call, expect, say, test, toolNamesOf, type World } from "../support/fixture.ts";
import { ALLOW, declare, fixture } from "./servers.ts";

async function states(world: World, ...flags: string[]) {
  const { stdout } = await world.run(["mcp", "list", "--json", ...flags]);
  return Object.fromEntries(JSON.parse(stdout).map((server) => [server.name, server.error ?? server.status]));
}

test("local outranks project, which outranks user, and --mcp-config outranks them all", async ({ world }) => {
  const servers = (label: string, ...names: string[]) => ({
    mcpServers: Object.fromEntries(names.map((name) => [name, fixture({ label })])),
  });
  world.write({
    "~/.claude.json": { ...servers("user", ..."abcd"), projects: { [world.project]: servers("local", ..."ab") } },
    ".mcp.json": `\uFEFF${JSON.stringify(servers("project", ..."abc"), null, 2).replaceAll("\n", "\r\n")}`,
  });
  const args = [...ALLOW, "--trust", "--mcp-config", JSON.stringify(servers("flag", "a"))];
  const script = [...[..."abcd"].map((name) => call(`mcp__${name}__echo`)), say("done")];
  const { model } = await world.ask("go", script, { args });
  expect(model.results().map(({ text }) => text.split(" ")[0])).toEqual(["flag", "local", "project", "user"]);

  const strict = await world.ask("go", [say("done")], { args: [...args, "--strict-mcp-config"] });
  expect(toolNamesOf(strict.model.request(0)).filter((name) => name.startsWith("mcp__"))).toEqual(["mcp__a__echo"]);
});

test("a project's server starts only once trusted", async ({ world }) => {
  world.write({ ".mcp.json": { bare: fixture({ pidFile: "ran" }) } });
  expect((await states(world)).bare).toContain("is not trusted");
  expect((await world.run(["mcp", "call", "bare", "echo"])).code).toBe(1);
  expect((await world.ask("go", [])).code).toBe(1);
  expect(world.exists("ran")).toBe(false);
  expect(await states(world, "--trust")).toEqual({ bare: "connected" });
});

test("a bad entry is named, and does not sink its neighbours", async ({ world }) => {
  declare(world, {
    untyped: { url: "http://127.0.0.1/" },
    missing: { command: "no-such-program" },
    socket: { type: "ws", url: "ws://127.0.0.1/" },
    odd: 7,
    good: fixture(),
  });
  expect(await states(world)).toEqual({
    untyped: expect.stringContaining('a "url" but no "type"'),
    missing: expect.stringContaining("Cannot start no-such-program"),
    socket: expect.stringContaining("expected stdio, http or sse"),
    odd: expect.stringContaining("must be an object"),
    good: "connected",
  });
  const { stderr, code } = await world.ask("go", [say("done")]);
  expect([stderr.match(/is not connected/g).length, code]).toEqual([4, 0]);

  const broken = await world.ask("go", [], { args: ["--mcp-config", "{nope"] });
  expect([broken.stderr, broken.code]).toEqual([expect.stringContaining("--mcp-config, line 1"), 1]);
});

test("variables are expanded, but the model's key never reaches a remote server", async ({ world }) => {
  const variable = (name: string) => `\${${name}}`;
  let seen: Headers;
  using remote = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ headers }) {
      seen = headers;
      return new Response("no", { status: 500 });
    },
  });
  declare(world, {
    s: { ...fixture({ tools: ["env"] }), env: { X: ["SET", "UNSET:-other", "UNSET"].map(variable).join(" ") } },
    r: {
      type: "http",
      url: remote.url.href,
      headers: { "x-key": `k${variable("ANTHROPIC_API_KEY")}`, "x-set": variable("SET") },
      headersHelper: `printf '{"x-helper":"%s"}' "$CLAUDE_CODE_MCP_SERVER_NAME"`,
    },
  });
  Object.assign(world.env, { SET: "one", ANTHROPIC_API_KEY: "example-key" });
  expect((await world.run(["mcp", "call", "s", "env", '{"name":"X"}'])).stdout).toBe(
    `X=one other ${variable("UNSET")}\n`,
  );
  expect((await world.run(["mcp", "list"])).stdout).toContain("UNSET is not set");
  expect(["x-key", "x-set", "x-helper"].map((name) => seen.get(name))).toEqual(["k", "one", "r"]);
});

test("a plugin's server runs under the plugin's name, with its variables", async ({ world }) => {
  world.write({
    "~/kit/.claude-plugin/plugin.json": { name: "kit" },
    "~/kit/.mcp.json": { tea: fixture({ tools: ["env"] }) },
  });
  const script = [call("mcp__plugin_kit_tea__env", { name: "CLAUDE_PLUGIN_ROOT" }), say("done")];
  const { model } = await world.ask("go", script, { args: [...ALLOW, "--plugin-dir", world.path("~/kit")] });
  expect(model.results()[0].text).toBe(`CLAUDE_PLUGIN_ROOT=${world.path("~/kit")}`);
});

test("managed settings decide which servers can run", async ({ world }) => {
  const { command, args } = fixture();
  declare(world, {
    pinned: fixture(),
    named: fixture({ label: "other" }),
    banned: fixture(),
    lookalike: { type: "http", url: "http://127.0.0.1/a.corp.test/mcp" },
  });
  world.settings("managed", {
    allowedMcpServers: [
      { serverCommand: [command, ...args] },
      { serverName: "named" },
      { serverUrl: "http://*.corp.test/*" },
    ],
    deniedMcpServers: [{ serverName: "banned" }],
  });
  expect(await states(world)).toEqual({
    pinned: "connected",
    named: "It is not listed in allowedMcpServers.",
    banned: "It is listed in deniedMcpServers.",
    lookalike: "It is not listed in allowedMcpServers.",
  });

  world.write({ [`${world.managed}/managed-mcp.json`]: { mcpServers: { ours: fixture() } } });
  expect(await states(world)).toMatchObject({
    ours: "connected",
    pinned: expect.stringContaining("Only the servers in"),
  });
});

test("add, get, tools, call and remove", async ({ world }) => {
  const { command, args } = fixture({ tools: ["env", "raw"] });
  const mcp = (...words: string[]) => world.run(["mcp", ...words]);
  expect((await mcp("add", "-e", "PIN=a=b", "s", "--", command, ...args, "--flag")).code).toBe(0);
  expect((await mcp("add", "s", "true")).stderr).toContain("already has a server named s");
  expect(world.readJson("~/.rein/mcp.json")).toMatchObject({ version: 1 });
  expect(statSync(world.path("~/.rein/mcp.json")).mode & 0o777).toBe(0o600);
  expect(world.exists("~/.claude.json")).toBe(false);

  const shown = (await mcp("get", "s")).stdout;
  expect(shown).toContain("s (local): connected, 2 tools");
  expect(shown).not.toContain("a=b");
  expect((await mcp("tools")).stdout).toBe("s\tenv\tDoes env\ns\traw\tDoes raw\n");
  expect((await mcp("call", "s", "env", '{"name":"PIN"}')).stdout).toBe("PIN=a=b\n");
  const failure = { result: { isError: true, content: [{ type: "text", text: "no luck" }] } };
  expect(await mcp("call", "s", "raw", JSON.stringify(failure))).toMatchObject({ code: 1, stdout: "" });

  expect((await mcp("add-json", "-s", "project", "t", '{"url":"x"}')).stderr).toContain("Did not add t");
  await mcp("add-json", "-s", "project", "t", '{"command":"true"}');
  expect(world.readJson(".mcp.json")).toEqual({ mcpServers: { t: { command: "true" } } });
  await mcp("remove", "t");
  await mcp("remove", "s");
  expect(await states(world)).toEqual({});

  declare(world, { theirs: fixture() });
  expect((await mcp("remove", "theirs")).stderr).toContain("which rein does not write");
});

test("rein mcp serve offers our tools under the rules", async ({ world }) => {
  world.write({ "a.txt": "alpha\n", "secret.txt": "beta\n" });
  world.settings("user", { permissions: { deny: ["Read(secret.txt)"] } });
  const requests = [
    ["initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "t", version: "1" } }],
    ["tools/list", {}],
    ["tools/call", { name: "Read", arguments: { file_path: world.path("a.txt") } }],
    ["tools/call", { name: "Read", arguments: { file_path: world.path("secret.txt") } }],
    ["tools/call", { name: "Write", arguments: { file_path: world.path("b.txt"), content: "" } }],
    ["tools/call", { name: "Bash", arguments: { command: "touch made" } }],
  ];
  const stdin = requests.map(([method, params], id) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const served = await world.run(["mcp", "serve", "--allowedTools", "Bash(touch *)"], { stdin: stdin.join("") });

  const [, list, read, denied, unapproved] = served
    .lines()
    .sort((a, b) => a.id - b.id)
    .map(({ result }) => result);
  expect(list.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["Read", "Edit", "Grep", "Bash"]));
  expect(read.content[0].text).toContain("alpha");
  expect([denied.isError, unapproved.isError]).toEqual([true, true]);
  expect([world.exists("b.txt"), world.exists("made"), served.code]).toEqual([false, true, 0]);
});

test("Claude Code's trust in a folder starts only the servers that were approved there", async ({ world }) => {
  const names = ["approved", "saved", "rejected", "unasked"];
  const choices = { enabledMcpjsonServers: ["approved"], disabledMcpjsonServers: ["rejected"] };
  world.write({
    ".mcp.json": { mcpServers: Object.fromEntries(names.map((name) => [name, fixture({ pidFile: name })])) },
    "~/.claude.json": { projects: { [world.project]: { hasTrustDialogAccepted: true, ...choices } } },
  });
  world.settings("local", { enabledMcpjsonServers: ["saved"] });
  const started = () => names.filter((name) => world.exists(name));

  await world.run(["mcp", "list"]);
  expect(started()).toEqual(["approved", "saved"]);
  const { stderr, code } = await world.run(["-p", "hi"]);
  expect([code, stderr.match(/MCP server \w+/g)]).toEqual([1, ["MCP server unasked"]]);
  await world.run(["mcp", "list", "--trust"]);
  expect(started()).toEqual(["approved", "saved", "unasked"]);
});

test("enableAllProjectMcpServers counts in a folder that Claude Code trusts, and nowhere else", async ({ world }) => {
  world.write({ ".mcp.json": { mcpServers: { s: fixture() } } });
  world.settings("project", { enableAllProjectMcpServers: true });
  expect((await states(world)).s).toContain("not trusted");
  world.write({ "~/.claude.json": { projects: { [world.project]: { hasTrustDialogAccepted: true } } } });
  expect(await states(world)).toEqual({ s: "connected" });
});

test.for([
  [{ strictPluginOnlyCustomization: ["mcp"] }, "only the servers of plugins"],
  [{ disableSideloadFlags: true }, "disableSideloadFlags"],
  [{ allowManagedMcpServersOnly: true, allowedMcpServers: [] }, "allowedMcpServers"],
])("the managed lock %j holds against the user's settings and flags", async ([lock, why], { world }) => {
  world.settings("managed", lock);
  world.settings("user", { allowedMcpServers: [{ serverName: "s" }] });
  const args = ["--mcp-config", JSON.stringify({ mcpServers: { s: fixture({ pidFile: "pid" }) } })];
  const { stderr } = await world.ask("hi", [say("hello")], { args });
  expect([stderr, world.exists("pid")]).toEqual([expect.stringContaining(why), false]);
});

test("MCP_CLIENT_SECRET is saved only for a server that --client-secret names", async ({ world }) => {
  const add = (name: string, ...flags: string[]) =>
    world.run(["mcp", "add", name, `http://127.0.0.1:1/${name}`, ...flags], {
      env: { MCP_CLIENT_SECRET: `of-${name}` },
    });
  await add("other", "--client-id", "a");
  await add("meant", "--client-id", "b", "--client-secret");
  const saved = world.read("~/.rein/mcp-credentials.json");
  expect([saved.includes("of-meant"), saved.includes("of-other")]).toEqual([true, false]);
  expect((await add("nameless", "--client-secret")).stderr).toContain("needs a URL and a client id");
});
