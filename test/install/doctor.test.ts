import { appendFileSync, copyFileSync } from "node:fs";
import { declare, fixture } from "../mcp/servers.ts";
import { expect, test } from "../support/fixture.ts";
import { lacks } from "../support/programs.ts";

test.skipIf(lacks("git"))(
  "doctor lists what it found, with its cost, and names what rein cannot use",
  async ({ world }) => {
    await world.serve([]);
    const hooks = { Stop: [{ hooks: [{ type: "command", command: "touch ran" }] }], TeammateIdle: [] };
    world.settings("user", { hooks, voiceEnabled: true, sandbox: { nonesuch: 1 } });
    world.write({
      "CLAUDE.md": "word ".repeat(400),
      "~/.claude/agents/scout.md": "---\nname: scout\ndescription: Looks around\n---\nLook.",
      "~/.claude/skills/kit/.claude-plugin/plugin.json": { name: "kit" },
      "~/.claude/skills/kit/skills/tea/SKILL.md": "---\ndescription: Brews tea\n---\nBrew.",
      "~/.claude/skills/kit/hooks/hooks.json": { modules: ["./main.ts"] },
      "~/.claude.json": { mcpServers: { gone: { command: "/nonexistent/server" } } },
    });
    const { json, code } = await world.run(["doctor", "--json"]);
    const { found, ignored, problems } = json();

    expect(found).toMatchObject({
      Settings: [{ name: world.path("~/.claude/settings.json") }],
      Instructions: [{ name: world.path("CLAUDE.md"), tokens: 500 }, { detail: "memory" }],
      Hooks: [{ name: "Stop: touch ran" }],
      Plugins: [{ name: "kit", tokens: 5 }],
      "MCP servers": [{ name: "gone" }],
    });
    expect([...found.Agents, ...found["Skills and commands"]].map(({ name }) => name)).toEqual(
      expect.arrayContaining(["scout", "kit:tea"]),
    );
    for (const name of ["voiceEnabled", "sandbox.nonesuch", "TeammateIdle", "modules"])
      expect(ignored.join()).toContain(name);
    expect([problems, code, world.exists("ran")]).toEqual([[expect.stringContaining("gone")], 1, false]);
  },
);

test("doctor names the custom commands that built-in ones hide", async ({ world }) => {
  for (const name of ["compact", "skills", "status", "init", "mine"])
    world.write({ [`~/.claude/commands/${name}.md`]: "Go." });
  const { ignored } = (await world.run(["doctor", "--json"])).json();

  expect(ignored.map((line) => /: (\/\w+) runs the built-in/.exec(line)?.[1]).sort()).toEqual([
    "/compact",
    "/skills",
    "/status",
  ]);
});

test.skipIf(lacks("git"))("doctor notices an executable that was altered after the build", async ({ world }) => {
  await world.serve([]);
  expect((await world.run(["doctor"])).stdout).toContain("No problems found.");
  copyFileSync("dist/rein", world.path("patched"));
  appendFileSync(world.path("patched"), "x");
  const { stdout, code } = await world.run(["doctor"], { wrap: ["sh", "-c", 'shift; exec ./patched "$@"', "sh"] });
  expect([stdout, code]).toEqual([expect.stringContaining("was altered after the build"), 1]);
});

test("doctor names what is hidden, switched off, waiting or missing", async ({ world }) => {
  world.settings("user", { disableAllHooks: true, hooks: { Stop: [{ hooks: [{ type: "command", command: "x" }] }] } });
  world.write({
    ".claude/rules/db.md": "---\npaths: db/**\n---\nUse transactions.",
    ".claude/commands/tea.md": "The project's.",
    "~/.claude/commands/tea.md": "Mine.",
    "~/.claude/agents/scout.md":
      "---\nname: scout\ndescription: d\nhooks: {Stop: [{hooks: [{type: nonesuch}]}]}\n---\nx",
    "~/.claude/output-styles/pirate.md": "Arr.",
    "~/.claude/keybindings.json": {},
    "../kit/.lsp.json": { zig: { command: "no-such-server", extensionToLanguage: { ".zig": "zig" } } },
  });
  declare(world, { big: { ...fixture({ many: 200 }), env: { A: "${UNSET_ONE}" } } });
  await world.run(["plugin", "install", "git@rein"]);
  await world.run(["plugin", "disable", "git@rein"]);
  const { found, ignored, problems } = (await world.run(["doctor", "--json", "--plugin-dir", "../kit"])).json();

  for (const text of ["rules/db.md", "pirate", "git@rein"]) expect(JSON.stringify(found)).toContain(text);
  expect(found["MCP servers"][0].tokens).toBeGreaterThan(500);
  for (const text of ["commands/tea.md is left out", "disableAllHooks", "keybindings.json", "UNSET_ONE"])
    expect(ignored.join()).toContain(text);
  for (const text of ["no-such-server", "scout.md: hooks.Stop"]) expect(problems.join()).toContain(text);
});

test.for([
  ["broken JSON", "{ nope", "settings.json"],
  ["a wrong type", { permissions: { deny: 3 } }, "permissions.deny"],
  ["a rule that cannot be read", { permissions: { deny: ["Bash(rm"] } }, "Bash(rm"],
  ["a hook that cannot be read", { hooks: { Stop: [{ hooks: [{}] }] } }, "hooks.Stop"],
  ["an unknown agent", { agent: "nobody" }, "nobody"],
  ["a limit out of range", { limits: { mcpListMaxItems: -1 } }, "mcpListMaxItems"],
])("doctor goes on past %s, and then starts no server", async ([, settings, named], { world }) => {
  world.write({ "~/.claude/settings.json": settings, "CLAUDE.md": "Be kind." });
  declare(world, { s: fixture({ pidFile: "pid" }) });
  const { json, code } = await world.run(["doctor", "--json"]);
  expect([json().problems[0], code, world.exists("pid")]).toEqual([expect.stringContaining(named), 1, false]);
  expect(json().found.Instructions[0].name).toBe(world.path("CLAUDE.md"));
});

test("doctor lists what waits for trust, and runs none of it", async ({ world }) => {
  world.write({ ".mcp.json": { mcpServers: { s: fixture({ pidFile: "pid" }) } } });
  world.settings("project", { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch pid" }] }] } });
  const { stdout, code } = await world.run(["doctor"]);
  expect(stdout).toMatch(/Problems\n.*SessionStart hook: touch pid.*rein trust.*\n.*MCP server s/);
  expect([code, world.exists("pid")]).toEqual([1, false]);
});
