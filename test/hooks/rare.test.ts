import { declare, fixture } from "../mcp/servers.ts";
import { Client } from "../sdk/client.ts";
import { call, expect, hang, say, test, textOf, until } from "../support/fixture.ts";
import { meanwhile, play } from "../tools/play.ts";

const on = (event, command, matcher = "") => ({ [event]: [{ matcher, hooks: [{ type: "command", command }] }] });
const SAVE = "cat > input.tmp; mv input.tmp input.json";
const saved = async (world) => (await until(() => world.exists("input.json"))) && world.readJson("input.json");

test("UserPromptExpansion can stop a command before its inline shell runs", async ({ world }) => {
  world.write({ "~/.claude/commands/go.md": "---\nallowed-tools: Bash\n---\nNow: !`touch ran`" });
  world.settings("user", { hooks: on("UserPromptExpansion", `${SAVE}; echo not today >&2; exit 2`) });
  expect((await world.ask("/hooks", [])).stdout).toContain("UserPromptExpansion");
  const { stdout, stderr } = await world.ask("/go far", []);
  expect([stdout + stderr, world.exists("ran")]).toEqual([expect.stringContaining("not today"), false]);
  expect(await saved(world)).toMatchObject({ command_name: "go", command_args: "far", prompt: "/go far" });
});

test("ConfigChange names the file", async ({ world }) => {
  world.settings("user", { hooks: on("ConfigChange", SAVE, "project_settings") });
  const change = () => world.settings("project", { language: "Welsh" });
  const wait = call("Bash", { command: "until [ -e input.json ]; do sleep 0.01; done" });
  await play(world, [meanwhile(change, call("Bash", { command: "true" })), wait]);
  expect(await saved(world)).toMatchObject({ file_path: world.path(".claude/settings.json") });
});

test("Interrupt fires when a turn is stopped", async ({ world }) => {
  world.settings("user", { hooks: on("Interrupt", SAVE) });
  const model = await world.serve([hang()]);
  const client = new Client(world);
  client.say("go");
  await until(() => model.requests.length > 0);
  await client.control("interrupt");
  expect(await saved(world)).toMatchObject({ hook_event_name: "Interrupt", source: "user" });
});

test.for([
  [{}, ["managed", "plugin", "user"]],
  [{ strictPluginOnlyCustomization: ["hooks"] }, ["managed", "plugin"]],
  [{ allowManagedHooksOnly: true }, ["managed"]],
  [{ allowManagedHooksOnly: true, enabledPlugins: { "kit@skills-dir": true } }, ["managed", "plugin"]],
])("managed %j leaves the hooks of %j", async ([locks, expected], { world }) => {
  world.settings("managed", { ...locks, hooks: on("Stop", "touch managed") });
  world.settings("user", { hooks: on("Stop", "touch user") });
  world.write({
    "~/.claude/skills/kit/.claude-plugin/plugin.json": { name: "kit" },
    "~/.claude/skills/kit/hooks/hooks.json": { hooks: on("Stop", "touch plugin") },
  });
  await world.ask("hello", [say("hi")]);
  expect(["managed", "plugin", "user"].filter((name) => world.exists(name))).toEqual(expected);
});

test("an mcp_tool hook calls a server with fields of its input", async ({ world }) => {
  declare(world, { notes: fixture() });
  const handler = { type: "mcp_tool", server: "notes", tool: "echo", input: { said: "${prompt}" } };
  world.settings("user", { hooks: { UserPromptSubmit: [{ hooks: [handler] }] } });
  const { model } = await world.ask("plums", [say("hi")]);
  expect(textOf(model.lastRequest)).toContain('called echo {"said":"plums"}');
});
