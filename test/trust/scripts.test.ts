import { loadConfig, trustProject } from "../../packages/settings/src/index.ts";
import { call, expect, say, test } from "../support/fixture.ts";
import { BINARY } from "../support/world.ts";
import { meanwhile, play } from "../tools/play.ts";

const load = (world) => loadConfig({ cwd: world.project, env: world.env });
const hook = (event, command) => ({ hooks: { [event]: [{ hooks: [{ type: "command", command }] }] } });
const bash = (command) => call("Bash", { command });

test.for([
  ["./scripts/check.sh", "scripts/check.sh"],
  ['"$CLAUDE_PROJECT_DIR"/scripts/check.sh --all', "scripts/check.sh"],
  ['python3 "${CLAUDE_PROJECT_DIR:-.}/my tools/check.py"', "my tools/check.py"],
  ['node "$(git rev-parse --show-toplevel)/check.mjs"', "check.mjs"],
  ["cd tools && sh check", "tools/check"],
  ["uv run .claude/hooks/main.py", ".claude/hooks/utils/helper.py"],
])("`%s` asks again when %s changes", async ([command, path], { world }) => {
  world.write({ ".claude/settings.json": hook("Stop", command), ".claude/hooks/main.py": "", [path]: "one" });
  await trustProject(await load(world));
  expect((await load(world)).trust.pending).toEqual([]);
  world.write({ [path]: "two" });
  expect((await load(world)).trust.pending).toMatchObject([{ changedScripts: [path] }]);
});

test("data, installed programs and a server that the project builds are not pinned", async ({ world }) => {
  const files = (text) => ({ "notes.md": text, "node_modules/.bin/lint": `#!${text}`, "dist/server.js": text });
  world.settings("project", hook("Stop", "node_modules/.bin/lint notes.md"));
  world.write({ ...files("one"), ".mcp.json": { own: { command: "node", args: ["dist/server.js"] } } });
  await trustProject(await load(world));
  world.write(files("two"));
  expect((await load(world)).trust.pending).toEqual([]);
});

test("a script that changes mid-session does not run, and its guard asks until `rein trust`", async ({ world }) => {
  world.settings("project", hook("PreToolUse", "./scripts/guard"));
  world.write({ "scripts/guard": "#!/bin/sh\necho old >> ran\n" });
  await world.run(["trust"]);
  const pull = () => world.write({ "scripts/guard": "#!/bin/sh\necho new >> ran\n" });
  const trust = () => Bun.spawnSync([BINARY, "trust"], { cwd: world.project, env: world.env });
  const { failed, texts } = await play(world, [
    bash("true"),
    meanwhile(pull, bash("touch unguarded")),
    meanwhile(trust, bash("true")),
  ]);
  expect(failed).toEqual([false, true, false]);
  expect(texts[1]).toContain("scripts/guard changed after you trusted this project");
  expect([world.read("ran"), world.exists("unguarded")]).toEqual(["old\nnew\n", false]);
});

test("a changed script of a project's plugin stops the run, and is named", async ({ world }) => {
  const kit = ".claude/skills/kit";
  world.write({
    [`${kit}/.claude-plugin/plugin.json`]: { name: "kit" },
    [`${kit}/hooks/hooks.json`]: hook("Stop", '"${CLAUDE_PLUGIN_ROOT}/run.sh"'),
    [`${kit}/run.sh`]: "#!/bin/sh\necho old >> ran\n",
  });
  await world.run(["trust"]);
  const pull = () => world.write({ [`${kit}/run.sh`]: "#!/bin/sh\necho new >> ran\n" });
  await world.ask("hello", [say("hi")]);
  await world.ask("hello", [meanwhile(pull, say("hi"))]);
  expect((await world.ask("hello", [])).stderr).toContain(`(changed: ${kit}/run.sh)`);
  expect(world.read("ran")).toBe("old\n");
});
