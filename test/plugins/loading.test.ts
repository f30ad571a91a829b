import { rmSync, statSync, utimesSync } from "node:fs";
import { loadCatalogue } from "../../packages/plugins/src/catalogue.ts";
import { findPlaces } from "../../packages/plugins/src/places.ts";
import { loadConfig } from "../../packages/settings/src/index.ts";
import { call, expect, say, systemOf, test, textOf, toolNamesOf, until } from "../support/fixture.ts";
import { catalogue, hook, markdown, plugin, sent, shown, under } from "./helpers.ts";

async function load(world, files = {}) {
  world.write(under("../kit", { "README.md": "", ...files }));
  const config = await loadConfig({ cwd: world.project, env: world.env });
  const options = { pluginDirectories: [world.path("../kit")] };
  return loadCatalogue(config, options, findPlaces(config, options));
}
const names = (list) => list.map(({ name }) => name).sort();
const manifest = (fields) => ({ ".claude-plugin/plugin.json": { name: "kit", category: "tea", ...fields } });
const agent = (fields, name = "scout") => markdown(`name: ${name}\ndescription: Scouts\n${fields}`);

test.for([
  [
    "a skills path adds one skill or a folder",
    {
      ...manifest({ skills: ["./one", "./many", "./skills"] }),
      "one/SKILL.md": "1",
      "many/two/SKILL.md": "2",
      "skills/three/SKILL.md": "3",
    },
    ["kit:one", "kit:three", "kit:two"],
  ],
  [
    "commands replace the default",
    { ...manifest({ commands: ["./x/a.md", "./y"] }), "x/a.md": "a", "y/b.md": "b", "commands/c.md": "c" },
    ["kit:a", "kit:b"],
  ],
  ["a lone SKILL.md", { "SKILL.md": markdown("name: solo") }, ["kit:solo"]],
  [
    "a skill's name wins, kebab-case or not",
    { "skills/tea/SKILL.md": markdown("name: brew"), "skills/x/SKILL.md": markdown("name: Big Pot") },
    ["kit:Big-Pot", "kit:brew"],
  ],
  ["a command's file name wins", { "commands/db/seed.md": markdown("name: acme:brew") }, ["kit:db:seed"]],
  [
    "what lies inside a skill supports it",
    { "skills/tea/SKILL.md": "t", "skills/tea/inner/SKILL.md": "i", "skills/tea/agents/a.md": agent("") },
    ["kit:tea"],
  ],
  [
    "one bad file leaves its neighbours",
    { "commands/bad.md": Buffer.from("---\n", "utf16le"), "commands/good.md": "g", ".mcp.json": "{" },
    ["kit:good"],
  ],
])("layout: %s", async ([, files, expected], { world }) => {
  const { skills, agents } = await load(world, files);
  expect([names(skills), agents]).toEqual([expected, []]);
});

test.for([
  ["argument-hint: [city] [day]\ndescription: Plans", { argumentHint: "[city] [day]", description: "Plans" }],
  ["argument-hint: [city]\nversion: 1.0", { argumentHint: "[city]" }],
  [
    "argument-hint:\ndescription: Brews tea. Example: green",
    { argumentHint: undefined, description: "Brews tea. Example: green" },
  ],
  ["description: >\n  Brews\n  tea\nwhen_to_use: At five\nprivate: {a: 1}", { description: "Brews tea At five" }],
  ["disable-model-invocation: yes\nuser-invocable: off", { userOnly: true, modelOnly: true }],
])("frontmatter: %j", async ([fields, expected], { world }) => {
  const text = markdown(fields);
  const forms = {
    plain: text,
    windows: `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    spaced: `\n${text}`,
    mac: text.replaceAll("\n", "\r"),
    pasted: text.replaceAll(" ", "\u00a0"),
  };
  const { skills } = await load(
    world,
    Object.fromEntries(Object.entries(forms).map(([name, form]) => [`commands/${name}.md`, form])),
  );
  expect(skills).toMatchObject(Object.keys(forms).map(() => expected));
});

test.for([
  ["tools: Read, Grep", { tools: ["Read", "Grep"] }],
  ["tools:\n  - Read\n  - Agent(kit:scout, b)", { tools: ["Read", "Agent(kit:scout, b)"] }],
  ["tools: Read Bash(make test:*)", { tools: ["Read", "Bash(make test:*)"] }],
  ["tools: *", { tools: undefined }],
  ["tools: []", { tools: [] }],
  [
    'model: haiku\ncolor: "#336699"\neffort: high\nmaxTurns: "4"',
    { model: "haiku", color: "#336699", effort: "high", maxTurns: 4 },
  ],
  ["model: Big Model 4", { model: undefined }],
  ['user: "hi"\nassistant: a: b\nmodel: opus', { description: 'Scouts\nuser: "hi"\nassistant: a: b', model: "opus" }],
  [
    "permissionMode: bypassPermissions\nhooks: {Stop: []}\nmcpServers: [a]",
    { permissionMode: undefined, hooks: undefined, mcpServers: undefined },
  ],
])("a plugin's agent: %j", async ([fields, expected], { world }) => {
  expect((await load(world, { "agents/file.md": agent(fields) })).agents).toMatchObject([expected]);
});

test("names: folders of agents, bare files, and a skill before a command", async ({ world }) => {
  const { agents, skills } = await load(world, {
    ...manifest({ agents: ["./team"] }),
    "agents/unused.md": agent(""),
    "team/ops/plain.md": "# Watches\nthe pot\n\nMore.",
    "team/lines.md": markdown("name: lines\ndescription: One\\nTwo"),
    "skills/tea/SKILL.md": "Skill",
    "commands/tea.md": "Command",
  });
  expect(agents).toMatchObject([
    { name: "kit:lines", description: "One\nTwo" },
    { name: "kit:ops:plain", description: "Watches the pot" },
  ]);
  expect(skills).toMatchObject([{ name: "kit:tea", description: "Skill" }]);
});

test("servers: wrapped, bare, inline and none, with the plugin's variables", async ({ world }) => {
  const tea = { command: "${CLAUDE_PLUGIN_ROOT}/tead", env: { TOKEN: "${TOKEN:-x}" } };
  const expanded = [{ name: "tea", config: { ...tea, command: world.path("../kit/tead") } }];
  expect((await load(world, { ".mcp.json": { tea } })).mcpServers).toMatchObject(expanded);
  expect((await load(world, { ".mcp.json": { mcpServers: { tea } } })).mcpServers).toMatchObject(expanded);
  expect(
    (await load(world, manifest({ mcpServers: "./.mcp.json", lspServers: { tea } }))).languageServers,
  ).toMatchObject(expanded);
  expect((await load(world, manifest({ mcpServers: {} }))).mcpServers).toEqual([]);
});

test("what rein cannot run is named, and a hooks file that is also declared runs once", async ({ world }) => {
  const { problems, hooks } = await load(world, {
    ...manifest({ hooks: "./hooks/hooks.json", dependencies: ["base"] }),
    "hooks/hooks.json": { modules: ["./main.ts"], hooks: { Stop: hook("true") } },
    "workflows/a.js": "",
  });
  expect(hooks).toHaveLength(1);
  expect(problems.map(({ type, plugin, message }) => `${type} ${plugin} ${message}`)).toEqual([
    expect.stringMatching(/^unsupported kit@inline .*in-process modules/),
    expect.stringMatching(/^unsupported kit@inline .*workflows/),
    expect.stringMatching(/^error kit@inline .*needs the plugin base/),
  ]);
});

test("plugins that Claude Code installed load in place, in both formats", async ({ world }) => {
  const root = world.path("~/.claude/plugins");
  const record = (name, more) => ({
    scope: "user",
    installPath: `${root}/cache/${name}`,
    version: "1",
    isLocal: true,
    ...more,
  });
  const lspServers = { zig: { command: "zls", extensionToLanguage: { ".zig": "zig" } } };
  world.write(
    under(root, {
      "known_marketplaces.json": {
        shop: { source: { source: "github", repo: "a/b" }, installLocation: `${root}/marketplaces/shop` },
      },
      ...under("marketplaces/shop", catalogue([{ name: "zig", source: "./zig", strict: false, lspServers }])),
      "installed_plugins.json": {
        version: 2,
        plugins: {
          "zig@shop": record("zig"),
          "tea@shop": [record("other"), record("1.0", { scope: "project", projectPath: world.project })],
          "far@shop": [record("other", { scope: "project", projectPath: "/elsewhere" })],
          "stale@shop": [record("missing")],
          "odd@shop": [{}],
        },
      },
      "cache/zig/README.md": "",
      "cache/1.0/commands/help.md": "Tea help",
      "cache/other/commands/other.md": "Other",
    }),
  );
  const { skills, languageServers, problems } = await load(world);
  expect([names(skills), names(languageServers)]).toEqual([["tea:help"], ["zig"]]);
  expect(problems.map(({ message }) => message).join()).toMatch(/odd@shop.*stale@shop did not load/);
  expect(await sent(world, "/tea:help")).toContain("Tea help");
  expect(await shown(world, "/help")).toContain("/clear");

  expect((await world.run(["plugin", "uninstall", "tea"])).stderr).toContain("rein leaves its files alone");
  await plugin(world, "disable", "tea");
  expect((await load(world)).skills).toEqual([]);

  world.write({
    [`${root}/installed_plugins.json`]: { version: 1, plugins: { "old@shop": { installPath: `${root}/cache/other` } } },
  });
  expect(names((await load(world)).skills)).toEqual(["old:other"]);
});

test("a plugin's bin, agent and output style reach a run, and --bare keeps only --plugin-dir", async ({ world }) => {
  world.write({
    "../kit/bin/pour": "#!/bin/sh\necho poured\n",
    "../kit/notes.txt": "kit notes",
    "../kit/agents/scout.md": markdown(
      "name: scout\ndescription: Scouts\ntools: Read, LS, editor/openFile",
      "See ${CLAUDE_PLUGIN_ROOT}/notes.txt",
    ),
    "../kit/output-styles/terse.md": markdown("name: terse\nforce-for-plugin: true", "Speak in haiku."),
    "~/.claude/skills/mine/SKILL.md": "Mine",
  });
  const script = [
    call("Bash", { command: "pour" }),
    call("Agent", { description: "look", prompt: "Look", subagent_type: "kit:scout" }),
    call("Read", { file_path: world.path("../kit/notes.txt") }),
    say("seen"),
    say("done"),
  ];
  const { model } = await world.ask("go", script, { args: ["--plugin-dir", "../kit", "--allowedTools", "Bash"] });
  expect(systemOf(model.request(0))).toContain("Speak in haiku.");
  expect(textOf(model.request(1))).toContain("poured");
  expect(systemOf(model.request(2))).toContain(`See ${world.path("../kit/notes.txt")}`);
  expect(toolNamesOf(model.request(2))).toEqual(["Read"]);
  expect(textOf(model.request(3))).toContain("kit notes");
  expect(await shown(world, "/reload-plugins", ["--bare", "--plugin-dir", "../kit"])).toContain(
    "1 plugin, 0 skills, 1 agent",
  );
});

test("a plugin among a project's skills waits for trust", async ({ world }) => {
  world.write(
    under(".claude/skills/kit", { ...manifest({ hooks: { SessionStart: hook("touch ran") } }), "commands/a.md": "A" }),
  );
  expect(await shown(world, "/skills")).toContain("not trusted");
  expect(world.exists("ran")).toBe(false);
  await world.run(["trust"]);
  expect(await shown(world, "/skills")).toContain("/kit:a (kit@skills-dir)");
  expect(world.exists("ran")).toBe(true);
});

test("a plugin among skills is switched by its name, and a wrong name is refused", async ({ world }) => {
  world.write(under("~/.claude/skills/folder", { ...manifest({}), "commands/a.md": "A" }));
  const typo = await world.run(["plugin", "disable", "kitt@skills-dir"]);
  expect([typo.stderr, typo.code]).toEqual([expect.stringContaining("They hold: kit@skills-dir"), 1]);

  await world.run(["plugin", "disable", "kit@skills-dir"]);
  expect(await shown(world, "/skills")).not.toContain("/kit:a");
  await world.run(["plugin", "enable", "kit@skills-dir"]);
  expect(await shown(world, "/skills")).toContain("/kit:a");
});

test("the index follows every edit, addition and removal, and survives damage", async ({ world }) => {
  const index = world.path("~/.rein/cache/extensions-1.json");
  const args = ["--plugin-dir", "../kit"];
  const skill = "../kit/skills/tea/SKILL.md";
  const change = async (step) => {
    await until(async () => {
      const before = statSync(index, { throwIfNoEntry: false })?.ino;
      await shown(world, "/skills", args);
      return before === statSync(index).ino;
    });
    step();
    return shown(world, "/skills", args);
  };
  world.write({ [skill]: "Green", "../kit/skills/empty/notes.txt": "" });
  const { mtime } = statSync(world.path(skill));
  const sameSizeAndTime = () => {
    world.write({ [skill]: "Black" });
    utimesSync(world.path(skill), mtime, mtime);
  };
  expect(await change(sameSizeAndTime)).toContain("Black");
  expect(await change(() => world.write({ "../kit/skills/empty/SKILL.md": "Filled" }))).toContain("Filled");
  expect(await change(() => world.write({ "../kit/commands/a/b.md": "Added" }))).toContain("/kit:a:b");
  expect(await change(() => rmSync(world.path(skill)))).not.toContain("kit:tea");
  expect(await change(() => world.write({ [index]: '{"cut' }))).toContain("Filled");
});
