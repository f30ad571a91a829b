import { join } from "node:path";
import { call, descendantsOf, expect, isAlive, newTextOf, say, test, until, type World } from "../support/fixture.ts";

const MODULES = join(import.meta.dirname, "../../node_modules");
const pyright = {
  command: process.execPath,
  args: [join(MODULES, "pyright/langserver.index.js"), "--stdio"],
  extensionToLanguage: { ".py": "python" },
};
const typescript = {
  command: process.execPath,
  args: [join(MODULES, "typescript/bin/tsc"), "--lsp", "--stdio"],
  extensionToLanguage: { ".ts": "typescript" },
};

function withServers(world: World, servers: object) {
  world.write({ "~/kit/.claude-plugin/plugin.json": { name: "kit" }, "~/kit/.lsp.json": servers });
  world.settings("user", { limits: { diagnosticsFirstWaitMs: 50_000, diagnosticsWaitMs: 50_000 } });
  return { args: ["--plugin-dir", world.path("~/kit"), "--permission-mode", "acceptEdits"] };
}

const write = (world: World, path: string, content: string) => call("Write", { file_path: world.path(path), content });
const edit = (world: World, path: string, old_string: string, new_string: string) =>
  call("Edit", { file_path: world.path(path), old_string, new_string });

test("pyright, which pushes reports: only new errors reach the model, once", async ({ world }) => {
  world.write({ "my app.py": "count: int = 1\nprint(old_mistake)\n" });
  const script = [
    call("Read", { file_path: world.path("my app.py") }),
    edit(world, "my app.py", "count: int = 1", '\ncount: int = "one"'),
    edit(world, "my app.py", "\ncount", "\n\ncount"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, withServers(world, { pyright }));

  expect(newTextOf(model.request(2))).toMatch(/new errors.*\nmy app\.py:2:14 Type .* is not assignable/);
  expect(newTextOf(model.request(2))).not.toMatch(/old_mistake" is not defined/);
  expect(newTextOf(model.request(3))).not.toContain("new errors");
});

test("TypeScript, which is asked for reports: an edit that breaks another edited file", async ({ world }) => {
  world.write({ "tsconfig.json": { compilerOptions: { strict: true, lib: ["es5"] } } });
  const script = [
    write(world, "a.ts", "export const size = 1;\n"),
    write(world, "b.ts", 'import { size } from "./a";\nexport const twice: number = size;\n'),
    edit(world, "a.ts", "1", '"one"'),
    say("done"),
  ];
  const { model } = await world.ask("go", script, withServers(world, { typescript }));

  expect(newTextOf(model.request(2))).not.toContain("new errors");
  expect(newTextOf(model.request(3))).toContain("b.ts:2:14 Type 'string' is not assignable to type 'number'. [2322]");
});

test("a server starts at the first matching edit, and one that stalls is ended", async ({ world }) => {
  const stalling = {
    command: "sh",
    args: ["-c", "echo $$ >> started; exec sleep 600"],
    extensionToLanguage: { ".zig": "zig" },
    startupTimeout: 1000,
  };
  let startedEarly: boolean;
  const script = [
    write(world, "notes.txt", "x"),
    () => {
      startedEarly = world.exists("started");
      return write(world, "a.zig", "x");
    },
    write(world, "b.zig", "x"),
    say("done"),
  ];
  const { stderr, code } = await world.ask("go", script, withServers(world, { stalling }));

  expect([startedEarly, code]).toEqual([false, 0]);
  expect(stderr).toContain("kit:stalling is not checking edits. It did not start within 1000 ms.");
  expect(world.read("started")).toMatch(/^\d+\n$/);
  await until(() => !isAlive(Number(world.read("started"))));
});

test("a missing program or a bad entry is named once, and edits go on", async ({ world }) => {
  const servers = {
    bad: { command: "x" },
    absent: { command: "no-such-server", extensionToLanguage: { ".go": "go" } },
  };
  const script = [write(world, "a.go", "x"), write(world, "b.go", "x"), say("done")];
  const { stderr, code } = await world.ask("go", script, withServers(world, servers));

  expect(stderr).toContain('kit:bad: its "extensionToLanguage" is wrong');
  expect(stderr.match(/Cannot start no-such-server/g)).toHaveLength(1);
  expect([world.read("b.go"), code]).toEqual(["x", 0]);
});

test("a crashed server starts again at the next edit", async ({ world }) => {
  const { command, args } = typescript;
  const wrapped = { ...typescript, command: "sh", args: ["-c", 'echo $$ > pid; exec "$@"', "sh", command, ...args] };
  const crash = async () => {
    const pid = Number(world.read("pid"));
    const family = [pid, ...descendantsOf(pid)];
    process.kill(pid, "SIGKILL");
    await until(() => !family.some(isAlive));
    return edit(world, "a.ts", "1", '"one"');
  };
  const script = [write(world, "a.ts", "export const size: number = 1;\n"), crash, say("done")];
  const { model } = await world.ask("go", script, withServers(world, { wrapped }));
  expect(newTextOf(model.request(2))).toContain("a.ts:1:14 Type 'string' is not assignable");
});

test("a server is asked to shut down before it is ended", async ({ world }) => {
  const { command, args } = typescript;
  const script = 'tee heard | "$@"';
  const logged = {
    ...typescript,
    command: "sh",
    args: ["-c", script, "sh", command, ...args],
    shutdownTimeout: 50_000,
  };
  await world.ask("go", [write(world, "a.ts", "export {};\n"), say("done")], withServers(world, { logged }));
  expect(world.read("heard")).toContain('"method":"shutdown"');
  await until(() => world.processes().length === 0);
});
