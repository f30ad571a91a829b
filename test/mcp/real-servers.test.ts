import { call, calls, expect, newTextOf, say, test, textOf, toolNamesOf } from "../support/fixture.ts";
import { ALLOW, declare, EVERYTHING, everythingOver, freePort, MODULES } from "./servers.ts";

const everything = { command: process.execPath, args: [EVERYTHING] };
const DOCUMENT = "demo://resource/static/document/architecture.md";
const REMOTE = [
  { transport: "streamableHttp", type: "http", path: "mcp" },
  { transport: "sse", type: "sse", path: "sse" },
] as const;

test("server-everything over stdio: text, images, structured content, resources and a mention", async ({ world }) => {
  declare(world, { all: everything });
  const script = [
    calls(
      call("mcp__all__get-sum", { a: 2, b: 3 }),
      call("mcp__all__get-tiny-image"),
      call("mcp__all__get-structured-content", { location: "Chicago" }),
      call("mcp__all__get-sum", { a: "two" }),
      call("ListMcpResourcesTool"),
      call("ReadMcpResourceTool", { server: "all", uri: "demo://resource/dynamic/text/7" }),
    ),
    say("done"),
  ];
  const { model, code } = await world.ask(`Look at @all:${DOCUMENT}.`, script, { args: ALLOW });

  const [sum, , weather, wrong, list, read] = model.results();
  expect(code).toBe(0);
  expect(toolNamesOf(model.request(0))).toContain("mcp__all__echo");
  expect(textOf(model.request(0))).toMatch(/The user attached @all:demo.*\n\[Resource demo.*\n# Everything Server/);
  expect(sum.text).toContain("is 5");
  expect(JSON.stringify(model.lastRequest.body.messages)).toContain('"media_type":"image/png"');
  expect(weather.text).toContain("temperature");
  expect(wrong.isError).toBe(true);
  expect(list.text).toContain(DOCUMENT);
  expect(list.text).toContain("uriTemplate");
  expect(read.text).toContain("Resource 7");
});

test("a server's prompt is a command", async ({ world }) => {
  declare(world, { all: everything });
  const { model } = await world.ask('/mcp__all__args-prompt "New York" NY', [say("fine")]);
  expect(newTextOf(model.request(0))).toContain("weather in New York, NY");

  const missing = await world.run(["-p", "/mcp__all__args-prompt"]);
  expect(missing.stdout + missing.stderr).toContain("This prompt needs city");
});

test.for(REMOTE)("server-everything over $type, through a restart", async ({ transport, type, path }, { world }) => {
  const port = await freePort();
  let server = await everythingOver(transport, port);
  declare(world, { all: { type, url: `http://127.0.0.1:${port}/${path}` } });
  world.settings("user", { limits: { mcpReconnectDelayMs: 100, mcpReconnectTries: 10 } });
  const restart = async () => {
    await server[Symbol.asyncDispose]();
    server = await everythingOver(transport, port);
    return call("mcp__all__echo", { message: "second" });
  };
  try {
    const script = [call("mcp__all__echo", { message: "first" }), restart, say("done")];
    const { model } = await world.ask("go", script, { args: ALLOW });
    expect(model.results().map(({ text }) => text)).toEqual(["Echo: first", "Echo: second"]);
    expect(model.lastRequest.body.tools).toEqual(model.request(0).body.tools);
  } finally {
    await server[Symbol.asyncDispose]();
  }
});

test.for(REMOTE)("a call fails when its $type server dies", async ({ transport, type, path }, { world }) => {
  const port = await freePort();
  await using server = await everythingOver(transport, port);
  declare(world, { all: { type, url: `http://127.0.0.1:${port}/${path}` } });
  const model = await world.serve([call("mcp__all__trigger-long-running-operation", { duration: 600 }), say("done")]);
  const rein = world.spawn(["-p", "go", "--output-format", "stream-json", "--verbose", ...ALLOW]);
  rein.end();
  await rein.waitForLine({ type: "assistant" });
  await server[Symbol.asyncDispose]();
  await rein.waitForLine({ type: "result" });
  expect(model.results()[0]).toMatchObject({ isError: true, text: expect.stringContaining("The MCP server all") });
});

test("server-filesystem takes its directories from our roots", async ({ world }) => {
  const server = `${MODULES}/@modelcontextprotocol/server-filesystem/dist/index.js`;
  declare(world, { files: { command: process.execPath, args: [server] } });
  world.write({ "a.txt": "héllo", "~/private.txt": "no" });
  const read = (path: string) => call("mcp__files__read_text_file", { path: world.path(path) });
  // The server asks for roots in the background.
  const steps = [read("a.txt"), read("~/private.txt"), say("done")];
  const { model } = await world.ask(
    "go",
    (request) =>
      (JSON.stringify(request.body.messages).match(/Allowed directories:\\n\//) && steps.shift()) ||
      call("mcp__files__list_allowed_directories"),
    { args: ALLOW },
  );
  expect(model.results().slice(-2)).toMatchObject([{ text: "héllo" }, { isError: true }]);
});
