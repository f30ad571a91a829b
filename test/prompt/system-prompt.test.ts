import { expect, say, systemOf, test } from "../support/fixture.ts";

const system = async (world, args = [], options = {}) =>
  systemOf((await world.ask("hello", [say("hi")], { args, ...options })).model.lastRequest);

test("the system prompt is small, and the same in every project and for every model", async ({ world }) => {
  const first = await system(world);
  world.initGit({ "app/CLAUDE.md": "Use pnpm." });
  expect(await system(world, ["--model", "haiku"], { cwd: "app" })).toBe(first);
  expect(first).toContain("You are rein");
  expect(first.length).toBeLessThan(4096);
});

test("flags replace it and add to it", async ({ world }) => {
  world.write({ "own.md": "From a file." });
  expect(await system(world, ["--system-prompt", "Mine.", "--append-system-prompt-file", "own.md"])).toBe(
    "Mine.\n\nFrom a file.",
  );
  expect(await system(world, ["--system-prompt-file", "own.md"])).toBe("From a file.");
  expect(await system(world, ["--system-prompt", ""])).toBe("");
  expect(await system(world, ["--append-system-prompt", "Also this."])).toMatch(/^You are rein.*\n\nAlso this\.$/s);
});

test("an output style adds its text, and drops the engineering guidance unless it keeps it", async ({ world }) => {
  world.write({
    "~/.claude/output-styles/poet.md": "The user's verse.",
    ".claude/output-styles/verse.md": "---\nname: Poet\n---\nThe project's verse.",
    "~/.claude/output-styles/coder.md": "---\nkeep-coding-instructions: true\n---\nRhyming code.",
  });
  const styled = (outputStyle) => system(world, ["--settings", JSON.stringify({ outputStyle })]);
  const poet = await styled("poet");
  expect(poet).toMatch(/The project's verse\.$/);
  expect(poet).not.toContain("# Engineering");
  expect(await styled("coder")).toMatch(/# Engineering.*Rhyming code\.$/s);
  expect(await styled("Learning")).toMatch(/# Engineering.*TODO\(human\)/s);
});

test("an unknown style is named, with the choices", async ({ world }) => {
  world.settings("user", { outputStyle: "Pirate" });
  expect((await world.ask("hello", [say("hi")])).stderr).toMatch(/no output style "Pirate".*Concise/);
});
