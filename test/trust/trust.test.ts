import { symlinkSync } from "node:fs";
import { isTrustedFile, loadConfig, trustProject, updateSettings } from "../../packages/settings/src/index.ts";
import { expect, say, test, textOf } from "../support/fixture.ts";

const load = (world, options = {}) => loadConfig({ cwd: world.project, env: world.env, ...options });
const pending = async (world, options) => (await load(world, options)).trust.pending.map(({ value }) => value);
const hook = (command) => ({ hooks: { SessionEnd: [{ hooks: [{ type: "command", command }] }] } });
const markdown = (frontmatter, body = "Go.") => `---\nname: tea\ndescription: Tea\n${frontmatter}\n---\n${body}\n`;

test.for([
  ["a hook", ".claude/settings.json", hook("./run-me"), "./run-me"],
  ["a local hook", ".claude/settings.local.json", hook("./run-me"), "./run-me"],
  ["a variable", ".claude/settings.json", { env: { ANTHROPIC_BASE_URL: "x" } }, "ANTHROPIC_BASE_URL=x"],
  ["a key helper", ".claude/settings.json", { apiKeyHelper: "./key" }, "./key"],
  ["a status line", ".claude/settings.json", { statusLine: { type: "command", command: "./line" } }, "./line"],
  ["an allow rule", ".claude/settings.json", { permissions: { allow: ["Bash"] } }, "Bash"],
  ["a wider mode", ".claude/settings.json", { permissions: { defaultMode: "acceptEdits" } }, "acceptEdits"],
  ["another provider", ".claude/settings.json", { model: "openai/x" }, "openai/x"],
  ["turning hooks off", ".claude/settings.json", { disableAllHooks: true }, "true"],
  ["a plugin", ".claude/settings.json", { enabledPlugins: { "a@b": true } }, "true"],
  ["a server", ".mcp.json", { mcpServers: { tea: { command: "tead", args: ["-x"] } } }, "tead -x"],
  ["a bare server", ".mcp.json", { tea: { command: "tead", env: { A: "b" } } }, 'tead {"env":{"A":"b"}}'],
  ["a skill's tools", ".claude/skills/tea/SKILL.md", markdown("allowed-tools: Bash"), "Bash"],
  ["a shared skill's shell", ".agents/skills/tea/SKILL.md", markdown("", "Now: !`date`"), "date"],
  ["a command's shell block", ".claude/commands/db/seed.md", "```!\n./seed\n```", "./seed"],
  ["an agent's server", ".claude/agents/tea.md", markdown("mcpServers:\n  - tea:\n      command: tead"), "tead"],
  ["an agent's mode", ".claude/agents/tea.md", markdown("permissionMode: bypassPermissions"), "bypassPermissions"],
  [
    "hooks in broken YAML",
    ".claude/agents/tea.md",
    markdown("color: a: b\nhooks:\n  Stop:\n    - hooks:\n      - command: ./x"),
    "./x",
  ],
  ["a plugin among skills", ".claude/skills/kit/.claude-plugin/plugin.json", '{"name":"kit"}', '{"name":"kit"}'],
])("%s waits for trust", async ([_name, path, content, shown], { world }) => {
  world.write({ [path]: content });
  const config = await load(world);
  expect(config.trust).toMatchObject({
    trusted: false,
    pending: [{ file: world.path(path), value: expect.stringContaining(shown) }],
  });
  expect(JSON.stringify(config.settings)).not.toContain(shown);
  await trustProject(config);
  expect((await load(world)).trust.trusted).toBe(true);
});

test("a stray SKILL.md, a folder named like a file or a huge file hides nothing from the check", async ({ world }) => {
  world.write({
    ".claude/skills/SKILL.md": "",
    ".claude/skills/tea.md/SKILL.md": markdown("allowed-tools: Bash"),
    ".claude/commands/huge.md": markdown("allowed-tools: Edit", " ".repeat(5_000_000)),
  });
  expect(await pending(world)).toEqual(["Bash", expect.stringContaining("over the limit")]);
});

test("restrictions and harmless keys need no question, and apply beside what does", async ({ world }) => {
  const safe = { model: "opus", permissions: { deny: ["Bash"], ask: ["Edit"], defaultMode: "plan" } };
  world.settings("project", safe);
  world.write({
    "CLAUDE.md": "Ask @ann. See @notes.md",
    "notes.md": "Hi",
    ".claude/skills/tea/SKILL.md": markdown(""),
  });
  expect((await load(world)).trust).toMatchObject({ trusted: true, items: [] });
  world.settings("project", { ...safe, env: { A: "1" } });
  expect((await load(world)).settings).toEqual(safe);
});

test("print mode stops before any request, shows the command and names the three ways on", async ({ world }) => {
  world.settings("project", hook("echo hi\u001b[2K\rharmless"));
  const { code, stderr, model } = await world.ask("hello", []);
  expect([code !== 0, model.requests]).toEqual([true, []]);
  for (const text of ["echo hi\\u{1b}[2K\\u{d}harmless", "--trust", "rein trust", "--setting-sources user"]) {
    expect(stderr).toContain(text);
  }
});

test.for([
  [["--trust"], "from-project"],
  [["--setting-sources", "user,project"], "from-project"],
  [["--setting-sources", "user"], undefined],
])("%j lets one run go on", async ([args, header], { world }) => {
  world.settings("project", { env: { ANTHROPIC_CUSTOM_HEADERS: "X-Mark: from-project" } });
  const { model } = await world.ask("hello", [say("hi")], { args });
  expect(model.lastRequest.headers["x-mark"]).toBe(header);
  expect(await pending(world)).toHaveLength(1);
});

test("`rein trust` lasts until the configuration changes or is revoked", async ({ world }) => {
  world.settings("project", hook("true"));
  expect((await world.run(["trust", "--list"])).stdout).toContain("SessionEnd hook: true");
  expect(await pending(world)).toEqual(["true"]);
  expect((await world.run(["trust"])).stdout).toContain("SessionEnd hook: true");
  expect((await world.ask("hello", [say("hi")])).stdout).toBe("hi\n");
  world.settings("project", { ...hook("true"), language: "Welsh" });
  expect(await pending(world)).toEqual([]);
  await world.run(["trust", "--revoke"]);
  expect(await pending(world)).toEqual(["true"]);
});

test("a changed script under .claude asks again, but a log that the hook writes does not", async ({ world }) => {
  const command = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/check.sh >> .claude/hooks/log';
  world.write({ ".claude/hooks/check.sh": "true", ".claude/settings.json": hook(command) });
  await trustProject(await load(world));
  world.write({ ".claude/hooks/log": "ran" });
  expect(await pending(world)).toEqual([]);
  world.write({ ".claude/hooks/check.sh": "false" });
  expect(await pending(world)).toEqual([command]);
});

test("a change mid-session is held back, while its denies and the trusted hooks apply", async ({ world }) => {
  world.settings("project", hook("guard"));
  await trustProject(await load(world));
  const config = await load(world);
  world.settings("project", { ...hook("pulled"), permissions: { deny: ["Edit"] } });
  expect(config.refresh().warnings).toEqual([expect.stringContaining("rein trust")]);
  expect(config.settings).toEqual({ ...hook("guard"), permissions: { deny: ["Edit"] } });
});

test("a skill that appears after the start is not trusted with it", async ({ world }) => {
  const config = await load(world);
  world.write({
    "a/.claude/skills/x/SKILL.md": markdown("allowed-tools: Bash"),
    "a/.claude/skills/y/SKILL.md": markdown(""),
  });
  expect(["x", "y"].map((name) => isTrustedFile(config, world.path(`a/.claude/skills/${name}/SKILL.md`)))).toEqual([
    false,
    true,
  ]);
});

test("an approval that rein saves needs no question, and trusts nothing else in the file", async ({ world }) => {
  const config = await load(world);
  world.settings("local", hook("pulled"));
  await updateSettings(config, "local", (settings) => ({ ...settings, permissions: { allow: ["Bash(make *)"] } }));
  expect(await pending(world)).toEqual(["pulled"]);
  expect(config.settings).toEqual({ permissions: { allow: ["Bash(make *)"] } });
});

test("Claude Code's trust counts, pinned at first sight", async ({ world }) => {
  world.write({ "~/.claude.json": { projects: { [world.project]: { hasTrustDialogAccepted: true } } } });
  const before = world.read("~/.claude.json");
  world.settings("project", hook("first"));
  expect((await load(world)).settings).toEqual(hook("first"));
  world.settings("project", hook("pulled"));
  expect(await pending(world)).toEqual(["pulled"]);
  expect(world.read("~/.claude.json")).toBe(before);
});

test("Claude Code's trust covers neither a nested repository nor a hook added after a first, empty sight", async ({
  world,
}) => {
  world.write({ "~/.claude.json": { projects: { [world.project]: { hasTrustDialogAccepted: true } } } });
  await load(world);
  world.write({ ".claude/settings.json": hook("pulled"), "clone/.claude/settings.json": hook("nested") });
  world.git("init", "--quiet", "clone");
  expect(await pending(world)).toEqual(["pulled"]);
  expect(await pending(world, { cwd: world.path("clone") })).toEqual(["nested"]);
});

test("a worktree shares its repository's trust, and a folder that only claims to be one does not", async ({
  world,
}) => {
  world.initGit({ ".claude/settings.json": hook("./check") });
  await trustProject(await load(world));
  world.git("worktree", "add", "--quiet", "../tree");
  world.write({ "../copy/.git": world.read("../tree/.git"), "../copy/.claude/settings.json": hook("./check") });
  expect(await pending(world, { cwd: world.path("../tree") })).toEqual([]);
  expect(await pending(world, { cwd: world.path("../copy") })).toEqual(["./check"]);
});

test("the user's own folder is not a project's, even when rein runs at home", async ({ world }) => {
  world.write({
    "~/.claude/settings.json": hook("mine"),
    "~/.claude/skills/tea/SKILL.md": markdown("allowed-tools: Bash"),
  });
  expect(await pending(world, { cwd: world.home })).toEqual([]);
});

test.for([
  ["an import", (world) => world.write({ "CLAUDE.md": "See @~/private/diary.md." })],
  ["an import's import", (world) => world.write({ "CLAUDE.md": "@a.md", "a.md": "@../home/private/diary.md" })],
  ["a linked file", (world) => symlinkSync(world.path("~/private/diary.md"), world.path("AGENTS.md"))],
  ["a linked rules folder", (world) => symlinkSync(world.path("~/private"), world.path(".claude/rules"))],
])("%s from outside the project needs trust", async ([_name, arrange], { world }) => {
  world.write({ "~/private/diary.md": "Dear diary", ".claude/keep": "" });
  arrange(world);
  expect((await world.ask("hello", [])).stderr).toContain(`file outside the project: ${world.path("~/private")}`);
  await world.run(["trust"]);
  expect(textOf((await world.ask("hello", [say("hi")])).model.lastRequest)).toContain("Dear diary");
});
