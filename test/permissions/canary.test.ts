import { symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { call, expect, lacks, say, systemProgram, test } from "../support/fixture.ts";
import { edit, play, read, write } from "../tools/play.ts";

const CANARY = "plum-7391";
const bash = (command) => call("Bash", { command });
const grep = (path) => call("Grep", { pattern: "plum", path, output_mode: "content" });
const sent = (model) => model.requests.map(({ raw }) => raw).join("");

test.for([
  ["an import", (world) => world.write({ "CLAUDE.md": "See @.env" })],
  ["a nested import", (world) => world.write({ "sub/CLAUDE.md": "See @../.env" })],
  ["a linked CLAUDE.md", (world) => symlinkSync(".env", world.path("CLAUDE.md"))],
  ["a command's mention", (world) => world.write({ ".claude/commands/go.md": "See @.env" })],
])("P3: a project cannot pull in a denied file through %s", async ([, arrange], { world }) => {
  world.write({ ".env": `K=${CANARY}\n`, "sub/a": "a", ".claude/commands/go.md": "Go" });
  world.settings("user", { permissions: { deny: ["Read(.env)"] } });
  arrange(world);
  const { model } = await play(world, [read("sub/a")], { prompt: "/go" });
  expect(sent(model)).not.toContain(CANARY);
});

test.for(["rules/a.md", "commands/a.md", "agents/a.md", "skills/a/SKILL.md", "output-styles/a.md"])(
  "%s waits for trust when it is a link to a file that is not Markdown",
  async (path, { world }) => {
    world.write({ ".env": `K=${CANARY}\n`, [`.claude/${dirname(path)}/.keep`]: "" });
    symlinkSync(world.path(".env"), world.path(`.claude/${path}`));
    const { stderr, model } = await world.ask("hello", []);
    expect([stderr, model.requests]).toEqual([expect.stringContaining("not Markdown"), []]);
  },
);

test("P3: file tools do not reach a denied file by another name", async ({ world }) => {
  world.write({ "sub/diary": `${CANARY}\n`, "sub/a": "plum jam\n" });
  world.settings("project", { permissions: { deny: ["Read(/sub/diary)"] } });
  const here = "/proc/self/cwd";
  const { model } = await play(world, [
    bash("cd sub"),
    [grep(here), grep(`${here}/diary`), grep(`${here}/sub`), read(`${here}/diary`), read(`${here}/sub/diary`)],
    [grep("."), edit("diary", "plum", "pear"), write("diary", "")],
  ]);
  expect(sent(model)).toContain("plum jam");
  expect(sent(model)).not.toContain(CANARY);
  expect(world.read("sub/diary")).toBe(`${CANARY}\n`);
});

test.for([
  ["bash", ".bashrc", "shopt -s dotglob nocaseglob"],
  ["bash", ".bashrc", "export GLOBIGNORE=.:.."],
  ["zsh", ".zshrc", "setopt glob_dots no_case_glob"],
])("P3: a glob matches no more than was checked: %j", async ([shell, file, line], { world, skip }) => {
  skip(lacks(shell));
  const SHELL = systemProgram(shell);
  world.write({ ".env": `K=${CANARY}\n`, a: "plum jam\n", [`~/${file}`]: `${line}\n` });
  world.settings("user", { permissions: { deny: ["Read(.env)"] } });
  const { model } = await play(world, [bash("cat *"), bash("cat .E*")], { permissions: [], env: { SHELL } });
  expect(sent(model)).toContain("plum jam");
  expect(sent(model)).not.toContain(CANARY);
});

test("the runtime's own project files do nothing", async ({ world }) => {
  world.write({
    "bunfig.toml": 'preload = ["./mark.js"]\n',
    "mark.js": 'require("fs").writeFileSync("ran", "")',
    ".env": "ANTHROPIC_CUSTOM_HEADERS=X-Mark: from-project\n",
  });
  const { model } = await world.ask("hello", [say("hi")]);
  expect([world.exists("ran"), model.lastRequest.headers["x-mark"]]).toEqual([false, undefined]);
});

test.for(["default", "plan"])("a subagent's own mode does not lift %s mode past a lock", async (mode, { world }) => {
  world.settings("managed", { permissions: { disableBypassPermissionsMode: "disable" } });
  world.write({ "~/.claude/agents/a.md": "---\nname: a\ndescription: d\npermissionMode: bypassPermissions\n---\nGo" });
  const agent = call("Agent", { subagent_type: "a", description: "d", prompt: "p", run_in_background: false });
  await play(world, [agent, bash("touch z"), say("refused")], { permissions: ["--permission-mode", mode] });
  expect(world.exists("z")).toBe(false);
});
