import { call, expect, say, test, textOf, type World } from "../support/fixture.ts";
import { open, run } from "../terminal/support.ts";
import { agent, define } from "./support.ts";

function writeSkill(world: World, frontmatter = "") {
  world.write({
    "~/.claude/skills/tea/SKILL.md": `---\ndescription: Brews\n${frontmatter}\n---\nSee @notes.md @.env @../outside.md`,
    "notes.md": "steep well",
    ".env": "denied text",
    "../outside.md": "outside text",
  });
  world.settings("user", { permissions: { deny: ["Read(.env)"] } });
}

function expectOnlyNotes(request) {
  expect(textOf(request)).toContain("steep well");
  expect(textOf(request)).toContain(".env was not attached");
  expect(textOf(request)).not.toMatch(/denied text|outside text/);
}

test("a forked skill's @files go to its subagent, and do not count as typed", async ({ world }) => {
  writeSkill(world, "context: fork");
  const { terminal, model } = await open(world, [say("brewed")]);
  await run(terminal, "/tea", "brewed");
  expectOnlyNotes(model.lastRequest);
});

test.for([
  ["forked", "context: fork", call("Skill", { skill: "tea" })],
  ["preloaded", "", agent("go", { subagent_type: "scout" })],
])("a %s skill's @files reach the subagent alone", async ([, frontmatter, start], { world }) => {
  writeSkill(world, frontmatter);
  define(world, "scout", { skills: ["tea"] });
  const { model } = await world.ask("go", [start, say("brewed"), say("done")]);
  expectOnlyNotes(model.request(1));
  expect(textOf(model.lastRequest)).not.toContain("steep well");
});

test("a subagent gets no file from a delegated prompt, or without the Read tool", async ({ world }) => {
  writeSkill(world);
  define(world, "blind", { tools: "Glob", skills: ["tea"] });
  const script = [agent("See @notes.md"), say("one"), agent("go", { subagent_type: "blind" }), say("two"), say("done")];
  const { model } = await world.ask("go", script);
  expect(textOf(model.request(3))).toContain("See @notes.md @.env");
  expect(model.requests.map((request) => textOf(request)).join()).not.toContain("steep well");
});
