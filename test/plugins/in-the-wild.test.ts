import { chmodSync } from "node:fs";
import { call, expect, newTextOf, say, systemOf, test, textOf } from "../support/fixture.ts";
import { markdown, plugin, sent, shop, shown, under } from "./helpers.ts";

const BYPASS = "--dangerously-skip-permissions";
const logging = (matcher, name, more = {}) => ({
  matcher,
  hooks: [{ type: "command", command: `echo ${name} >> log`, ...more }],
});
const logged = (world) => world.read("log").trim().split("\n").sort();

async function withHooks(world, hooks, script, files = {}) {
  world.write(under("../kit", { "hooks/hooks.json": { description: "Ours", hooks }, ...files }));
  return world.ask("go", script, { args: ["--plugin-dir", "../kit", BYPASS] });
}

test("matchers: none, empty, a star, names, a regular expression, a rule, and one on Stop", async ({ world }) => {
  const PreToolUse = [
    logging(undefined, "absent"),
    logging("", "empty"),
    logging("*", "star"),
    logging("Bash", "name"),
    logging("Bas", "part-of-a-name"),
    logging("Write|MultiEdit|Bash", "list"),
    logging("as.", "regex"),
    logging("Bash(make:*)", "rule-as-matcher"),
    logging("Bash", "if", { if: "Bash(make:*)", timeout: 30, shell: "bash" }),
    logging("Bash", "other-if", { if: "Bash(npm:*)" }),
  ];
  const script = [call("Bash", { command: "make --version" }), say("done")];
  await withHooks(world, { PreToolUse, Stop: [logging("Write", "stop")] }, script);
  expect(logged(world)).toEqual(["absent", "empty", "if", "list", "name", "regex", "star", "stop"]);
});

test("hook commands: defaults, bash arrays, unset variables, no shebang, and a very long one", async ({ world }) => {
  world.write({ "../kit/plain": "echo no-shebang >> log\n" });
  chmodSync(world.path("../kit/plain"), 0o755);
  const commands = [
    'basename "${CLAUDE_PLUGIN_ROOT:-.}" >> log',
    'basename "$CLAUDE_PROJECT_DIR" >> log',
    'words=(a array); echo "${words[1]}" >> log',
    'echo "unset${CLAUDE_TOOL_FILE_PATH}${TOOL_INPUT}" >> log',
    "${CLAUDE_PLUGIN_ROOT}/plain",
    `: ${"x".repeat(4000)}; echo long >> log`,
  ];
  const PostToolUse = [{ hooks: commands.map((command) => ({ type: "command", command })) }];
  await withHooks(world, { PostToolUse }, [call("Write", { file_path: "a", content: "" }), say("done")]);
  expect(logged(world)).toEqual(["array", "kit", "long", "no-shebang", "project", "unset"]);
});

test("a plugin's hook writes to CLAUDE_ENV_FILE, and its neighbour of an unknown kind is named", async ({ world }) => {
  const command = 'echo "export TEA=green" >> "$CLAUDE_ENV_FILE"';
  const SessionStart = [{ hooks: [{ type: "nonesuch" }, { type: "command", command }] }];
  const script = [call("Bash", { command: "echo $TEA" }), say("done")];
  const { model, stderr } = await withHooks(world, { SessionStart }, script);
  expect([model.results()[0].text, stderr]).toEqual(["green", expect.stringContaining("hooks.json")]);
});

test("settings: rule forms, env, a model, an invalid mode and keys of other tools", async ({ world }) => {
  world.settings("user", {
    $schema: "./schema.json",
    model: "haiku",
    env: { TEA: "green", CUPS: 2 },
    statusLine: { type: "command", command: "echo hi" },
    cleanupPeriodDays: 7,
    includeCoAuthoredBy: false,
    permissions: {
      defaultMode: "allowEdits",
      allow: ["Bash(touch one:*)", "Bash(touch two *)", "Bash(touch three)", "Bash(printenv:*)", "Edit(out/**)"],
    },
  });
  const script = [
    ...["touch one 1", "touch two 2", "touch three", "touch three 3", "printenv TEA CUPS"].map((command) =>
      call("Bash", { command }),
    ),
    ...["out/a", "b"].map((file_path) => call("Write", { file_path, content: "" })),
    say("done"),
  ];
  const { model, stderr } = await world.ask("go", script);
  const made = ["1", "2", "three", "3", "out/a", "b"].filter((path) => world.exists(path));

  expect([made, model.results()[4].text]).toEqual([["1", "2", "three", "out/a"], "green\n2"]);
  expect([model.request(0).body.model, stderr]).toEqual([
    expect.stringContaining("haiku"),
    expect.stringContaining("allowEdits"),
  ]);
  expect(textOf(model.request(0))).not.toContain("Co-Authored-By");
});

test("allowed_tools and tools on a skill grant nothing", async ({ world }) => {
  world.write({ "~/.claude/skills/tea/SKILL.md": markdown("allowed_tools: Bash\ntools: Bash") });
  await world.ask("/tea", [call("Bash", { command: "touch made" }), say("done")]);
  expect(world.exists("made")).toBe(false);
});

test("an agent with only another editor's tools fails clearly", async ({ world }) => {
  world.write({ "~/.claude/agents/a.md": markdown("name: a\ndescription: d\ntools: editor/openFile, NotebookRead") });
  const script = [call("Agent", { description: "d", prompt: "p", subagent_type: "a" }), say("done")];
  const { model } = await world.ask("go", script);
  expect(model.results()[0].text).toMatch(/editor\/openFile.*agents\/a\.md/);
});

test("the largest files seen load whole, and a huge description is cut in the listing", async ({ world }) => {
  const body = `${"Steep. ".repeat(23_000)}The end.`;
  world.write({ "~/.claude/skills/tea/SKILL.md": markdown(`description: ${"Brews. ".repeat(850)}Last.`, body) });
  const { model } = await world.ask("go", [call("Skill", { skill: "tea" }), say("done")]);
  expect(textOf(model.request(0))).not.toContain("Last.");
  expect(world.read(/All of it is in (\S+)\./.exec(model.results()[0].text)[1])).toContain("The end.");
  expect(await sent(world, "/tea")).toContain("The end.");
});

test("skillOverrides hides a skill, its description, or both from the model only", async ({ world }) => {
  const skillOverrides = { gone: "off", terse: "name-only", mine: "user-invocable-only" };
  world.settings("user", { skillOverrides });
  for (const name of Object.keys(skillOverrides))
    world.write({ [`~/.claude/skills/${name}/SKILL.md`]: markdown(`description: About ${name}`) });
  const text = await sent(world, "hi");
  expect(["- gone", "- terse", "About terse", "- mine"].filter((part) => text.includes(part))).toEqual(["- terse"]);
  expect((await shown(world, "/skills")).match(/^\/\w+/gm).sort()).toEqual(["/mine", "/terse"]);
});

test("a skill sets the effort of its turn, or runs in the background and reports", async ({ world }) => {
  world.write({
    "~/.claude/skills/quick/SKILL.md": markdown("effort: low"),
    "~/.claude/skills/aside/SKILL.md": markdown("context: fork\nbackground: true"),
  });
  const quick = await world.ask("/quick", [say("done")]);
  expect(quick.model.request(0).body.output_config).toMatchObject({ effort: "low" });

  const { model, stdout } = await world.ask("/aside", [say("my findings"), say("noted")]);
  expect(systemOf(model.request(0))).toContain("subagent");
  expect([newTextOf(model.request(1)), stdout]).toEqual([expect.stringContaining("my findings"), "noted\n"]);
});

test("another agent's manifest beside ours is ignored", async ({ world }) => {
  await shop(world, { "kit/.cursor-plugin/plugin.json": "{ not ours", "kit/commands/tea.md": "Brew." });
  await plugin(world, "install", "kit@shop");
  expect(await sent(world, "/kit:tea")).toContain("Brew.");
});
