import { readdirSync } from "node:fs";
import { join } from "node:path";
import { call, calls, expect, lacks, REPOSITORY, say, test, until, type World } from "../support/fixture.ts";
import { isCooked, pidOf } from "../terminal/support.ts";
import { ALLOW, expectOneMessage } from "./support.ts";

const FROM_SOURCE = [
  "--preload",
  join(REPOSITORY, "test/faults/crash-on-signal.ts"),
  join(REPOSITORY, "packages/shell/src/main.ts"),
];
const MESSAGE = /rein: Stopped by an unexpected error \(planted fault\)/;

/** A background command, a hook and an MCP server are all running once `hooked` exists. */
async function serveBusyTurn(world: World) {
  const hook = { type: "command", command: "sleep 300 & touch hooked; sleep 300" };
  world.settings("user", { hooks: { PreToolUse: [{ matcher: "Glob", hooks: [hook] }] } });
  const server = { command: process.execPath, args: [join(REPOSITORY, "scripts/soak/mcp-server.ts")] };
  world.write({ "~/.claude.json": { mcpServers: { server } } });
  const background = call("Bash", { command: "sleep 300", run_in_background: true });
  await world.serve([calls(background, call("Glob", { pattern: "*" }))]);
}

test.for(["exception", "rejection"])(
  "an uncaught %s gives one message and leaves no child",
  async (CRASH, { world }) => {
    await serveBusyTurn(world);
    const running = world.spawn([...FROM_SOURCE, "-p", "go", ...ALLOW], { program: process.execPath, env: { CRASH } });
    void running.end();
    await until(() => world.exists("hooked"));

    expectOneMessage(await running.kill("SIGUSR2"), MESSAGE);
    await expect.poll(() => world.processes()).toEqual([]);
    const next = await world.ask("go on", [say("done")], { args: ["--continue"] });
    expect(next.stdout).toBe("done\n");
  },
);

test("T6: a crash in the pager restores the terminal, and the message stays in view", async ({ world }) => {
  await serveBusyTurn(world);
  const terminal = world.terminal([...FROM_SOURCE, "go", ...ALLOW], { program: process.execPath, columns: 140 });
  await until(() => world.exists("hooked"));
  terminal.press("C-o");
  await terminal.waitFor("Transcript");
  process.kill(pidOf(terminal), "SIGUSR2");

  expect(await terminal.waitForExit()).toBe(1);
  expect(await terminal.waitFor(MESSAGE)).not.toMatch(/^\s+at |\.ts:\d/m);
  expect([isCooked(terminal), terminal.cursor().visible, terminal.format("#{alternate_on}")]).toEqual([
    true,
    true,
    "0",
  ]);
});

test("SIGKILL leaves no command, hook or server running", async ({ world }) => {
  await serveBusyTurn(world);
  const running = world.spawn(["-p", "go", ...ALLOW]);
  void running.end();
  await until(() => world.exists("hooked"));
  await running.kill("SIGKILL");

  await expect.poll(() => world.processes()).toEqual([]);
});

test("what a finished hook left in the background is spared", async ({ world }) => {
  const command = "(until [ -e go ]; do sleep 0.05; done; touch survived) &>/dev/null &";
  world.settings("user", { hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
  await world.ask("go", [say("done")]);
  // A later run outlasts the first one's reaper.
  await world.run(["--help"]);
  world.write({ go: "" });

  await expect.poll(() => world.exists("survived")).toBe(true);
});

test.skipIf(lacks("tracing"))(
  "SIGKILL in the middle of a save leaves the old file, and no other",
  async ({ world }) => {
    world.write({ "notes.txt": "old\n" });
    const file_path = world.path("notes.txt");
    const script = [call("Read", { file_path }), call("Write", { file_path, content: "new\n" })];
    const wrap = ["strace", "-o", "/dev/null", "-e", "trace=fchown", "-e", "inject=fchown:signal=KILL"];
    const { signal } = await world.ask("go", script, { args: ALLOW, wrap });

    expect([signal, readdirSync(world.project), world.read("notes.txt")]).toEqual(["SIGKILL", ["notes.txt"], "old\n"]);
  },
);

test("commands work under a parent that ignores SIGCHLD", async ({ world }) => {
  const wrap = ["bash", "-c", 'trap "" CHLD; exec "$@"', "-"];
  const script = [call("Bash", { command: "exit 3" }), call("Glob", { pattern: "*" }), say("done")];
  const { model, code } = await world.ask("go", script, { args: ALLOW, wrap });

  expect([...model.results().map(({ text }) => text), code]).toEqual(["Exit code 3", "No files found.", 0]);
});
