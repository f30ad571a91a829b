import { statSync } from "node:fs";
import { join } from "node:path";
import { call, calls, expect, say, test, until } from "../support/fixture.ts";
import { IDLE, open, READY, settled, stable } from "./support.ts";

test("a permission question shows the command, the reason and the rule, which always saves", async ({ world }) => {
  world.write({ Makefile: "build:\n\ttouch out\n" });
  const script = [call("Bash", { command: "make build" }), call("Bash", { command: "make build" }), say("made")];
  const { terminal } = await open(world, script, { args: ["go"] });
  expect(stable(await terminal.waitFor(READY), world)).toMatchInlineSnapshot(`
    "❯ go

    ── Allow Bash? ─────────────────────────────────────────────────────────────────

      make build

      No rule allows \`make build\`.

    ❯ 1. Yes
      2. Yes, and always allow Bash(make build *)
         saved in .claude/settings.local.json
      3. No, and say what to do instead

      Enter to choose · Esc to cancel"
  `);

  terminal.press("2");
  await settled(terminal, "made");
  expect(world.exists("out")).toBe(true);
});

test("hidden characters in a command are spelled out", async ({ world }) => {
  const { terminal } = await open(world, [call("Bash", { command: "touch a\u202e\x1b[2K\rb" })], { args: ["go"] });

  expect(await terminal.waitFor(READY)).toContain(String.raw`touch a\u{202e}\u{1b}[2K\u{d}b`);
});

test("a command taller than the screen is printed whole before it is approved", async ({ world }) => {
  const lines = Array.from({ length: 60 }, (_, index) => `touch file-${index}`);
  const { terminal } = await open(world, [call("Bash", { command: lines.join("\n") })], { args: ["go"] });
  await terminal.waitFor(READY);

  expect(terminal.scrollback().match(/(?<=^ {2})touch file-\d+$/gm)).toEqual(lines);
});

test("on a short screen the command is still printed, and the selected answer stays in view", async ({ world }) => {
  const { terminal } = await open(world, [call("Bash", { command: "make all" })], {
    args: ["go"],
    columns: 40,
    rows: 9,
  });
  expect(await terminal.waitFor(READY)).toContain("❯ 1. Yes");
  expect(terminal.scrollback()).toContain("\n  make all\n");

  terminal.press("Up");
  await terminal.waitFor("❯ 3. No");
});

test("an edit is shown as a diff, and a refusal carries advice to the model", async ({ world }) => {
  const script = [call("Write", { file_path: world.path("new.txt"), content: "hello\n" }), say("understood")];
  const { terminal, model } = await open(world, script, { args: ["go"] });
  expect(await terminal.waitFor(READY)).toContain("1 + hello");
  terminal.press("3");
  await terminal.waitFor("What should happen instead?");
  terminal.submit("call it old.txt");

  await settled(terminal, "understood");
  expect(model.results()[0].text).toContain("call it old.txt");
  expect(world.exists("new.txt")).toBe(false);
});

test("questions that are open together are asked in turn, and Esc withdraws them all", async ({ world }) => {
  world.write({ "~/a.txt": "A", "~/b.txt": "B", "~/c.txt": "C" });
  const reads = ["a", "b", "c"].map((name) => call("Read", { file_path: world.path(`~/${name}.txt`) }));
  const { terminal } = await open(world, [calls(...reads)], { args: ["go"] });
  await terminal.waitFor(/Enter to choose.*2 more waiting/);
  terminal.press("Enter");
  await terminal.waitFor(/Enter to choose.*1 more waiting/);
  terminal.press("Escape");

  const screen = await terminal.waitFor(IDLE);
  expect([screen.match(/● Read/g).length, screen.match(/✗ Read/g).length]).toEqual([1, 2]);
});

test("AskUserQuestion takes one choice, several, or the person's own words", async ({ world }) => {
  const options = ["Red", "Green", "Blue"].map((label) => ({ label, description: `All ${label}` }));
  const questions = [
    { question: "Which colours?", header: "Colours", multiSelect: true, options },
    { question: "Which border?", header: "Border", multiSelect: false, options },
  ];
  const { terminal, model } = await open(world, [call("AskUserQuestion", { questions }), say("noted")], {
    args: ["go"],
  });
  await terminal.waitFor(READY);
  terminal.press("1", "3", "Enter");
  await terminal.waitFor("Border (2 of 2)");
  terminal.press("4");
  await terminal.waitFor("Enter to confirm");
  terminal.submit("none at all");

  await settled(terminal, "noted");
  expect(model.results()[0].text).toMatch(/Red, Blue.*none at all/s);
});

test("a plan is shown whole, can be sent back, and its approval sets the mode", async ({ world }) => {
  const exit = call("ExitPlanMode", { plan: "# The plan\n\n1. Sharpen the axe" });
  const { terminal, model } = await open(world, [exit, exit, say("chopping")], {
    args: ["go", "--permission-mode", "plan"],
  });
  expect(await terminal.waitFor(READY)).toMatch(/The plan\n\n1. Sharpen the axe.*Go ahead with this plan/s);
  terminal.press("3");
  await terminal.waitFor("What should change?");
  terminal.submit("use a saw");
  await terminal.waitFor(/use a saw.*Enter to choose/s);
  terminal.press("1");

  expect(await settled(terminal, "chopping")).toContain("accept edits");
  expect(model.results().map(({ isError }) => isError)).toEqual([true, false]);
});

async function callShop(world, tool) {
  const server = { command: process.execPath, args: [join(import.meta.dirname, "form-server.ts")] };
  const args = ["--mcp-config", JSON.stringify({ mcpServers: { shop: server } }), "--allowedTools", "mcp__shop"];
  const { terminal, model } = await open(world, [call(`mcp__shop__${tool}`), say("ordered")], { args });
  await until(() => {
    terminal.submit("/mcp");
    return /shop.*connected/.test(terminal.screen());
  });
  terminal.submit("go");
  return { terminal, model };
}

test("an MCP server's address is shown whole, for the person to open", async ({ world }) => {
  const { terminal, model } = await callShop(world, "pay");
  await terminal.waitFor(/Pay there.*Enter to choose/s);
  expect(terminal.selection()).toContain(`\nhttps://example.com/pay?order=${"7".repeat(100)}\n`);
  terminal.press("1");

  await settled(terminal, "ordered");
  expect(model.results()[0].text).toContain("payment: accept");
});

test("an MCP server's form is filled in field by field, and checked", async ({ world }) => {
  const { terminal, model } = await callShop(world, "order");
  await terminal.waitFor(/The MCP server shop asks.*How many.*Enter to choose/s);
  terminal.press("1");
  await terminal.waitFor("── count");
  terminal.submit("99");
  await terminal.waitFor("<=9");
  terminal.submit("3");
  await terminal.waitFor("size (optional)");
  terminal.press("2");

  await settled(terminal, "ordered");
  expect(model.results()[0].text).toContain('{"action":"accept","content":{"count":3,"size":"large"}}');
});

test("a project is used only once it is trusted", async ({ world }) => {
  world.settings("project", { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch started" }] }] } });
  const declined = await open(world, [say("without")], { args: ["go"] });
  expect(await declined.terminal.waitFor(READY)).toContain("SessionStart hook: touch started");
  declined.terminal.press("2");
  await settled(declined.terminal, "without");
  expect(world.exists("started")).toBe(false);

  const { terminal } = await open(world, [say("with it")], { args: ["go"] });
  await terminal.waitFor(READY);
  terminal.press("1");
  await settled(terminal, "with it");
  expect(world.exists("started")).toBe(true);
});

test("with no key, one is asked for, never shown, and stored privately", async ({ world }) => {
  const model = await world.serve([say("welcome")], { key: "typed-key-123" });
  delete world.env.ANTHROPIC_API_KEY;
  const terminal = world.terminal(["hello"]);
  await terminal.waitFor("Where should rein get its model?");
  terminal.press("Enter");
  await terminal.waitFor("API key");
  terminal.paste("typed-key-123");
  await terminal.waitFor("•".repeat(13));
  terminal.press("Enter");

  await settled(terminal, "welcome");
  expect(model.requests).toHaveLength(1);
  expect(terminal.scrollback()).not.toContain("typed-key");
  expect(statSync(world.path("~/.rein/credentials.json")).mode & 0o777).toBe(0o600);

  terminal.submit("/logout");
  await terminal.waitFor(READY);
  terminal.press("1");
  await terminal.waitFor("Removed the profile");
  expect(world.read("~/.rein/credentials.json")).not.toContain("typed-key");
});

test("eight rows hold every answer, a picker's search, and the draft above its completions", async ({ world }) => {
  const { terminal } = await open(world, [call("Bash", { command: "make all" })], { columns: 60, rows: 8 });
  terminal.type("/");
  await terminal.waitFor(/❯ \/\n.*❯ \/add-dir/s);
  terminal.submit("config");
  await terminal.waitFor(/Settings.*Type to search.*❯ model/s);
  terminal.press("Escape");
  await terminal.waitFor("Ask anything");
  terminal.submit("go");

  expect(await terminal.waitFor(READY)).toMatch(/1\. Yes.*2\. Yes, and.*3\. No/s);
  terminal.resize(60, 30);
  await terminal.waitFor(/make all\n\n.*No rule.*\n\n❯ 1\. Yes/);
});

test("a subagent's question names its job", async ({ world }) => {
  const delegate = call("Agent", { description: "Check the build", prompt: "look", run_in_background: false });
  const { terminal } = await open(world, [delegate, call("Bash", { command: "make all" })], { args: ["go"] });

  await terminal.waitFor('Allow Bash for the agent "Check the build"?');
});
