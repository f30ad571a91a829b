import { appendFileSync, copyFileSync } from "node:fs";
import { expect, test } from "../support/fixture.ts";

test("doctor lists what it found, with its cost, and names what rein cannot use", async ({ world }) => {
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
    Instructions: [{ name: world.path("CLAUDE.md"), tokens: 500 }],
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
});

test("doctor notices an executable that was altered after the build", async ({ world }) => {
  await world.serve([]);
  expect((await world.run(["doctor"])).stdout).toContain("No problems found.");
  copyFileSync("dist/rein", world.path("patched"));
  appendFileSync(world.path("patched"), "x");
  const { stdout, code } = await world.run(["doctor"], { wrap: ["sh", "-c", 'shift; exec ./patched "$@"', "sh"] });
  expect([stdout, code]).toEqual([expect.stringContaining("was altered after the build"), 1]);
});
