import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, lacks, REPOSITORY, say, test, textOf } from "../support/fixture.ts";

const page = (name) => readFileSync(join(REPOSITORY, "docs", name), "utf8");

/** The first JSON example on a page that has this key. */
const example = (name, key) =>
  [...page(name).matchAll(/^```json\n([\s\S]*?)^```/gm)]
    .map((match) => match[1])
    .find((text) => text.includes(`"${key}"`));

test("the tables of keys and limits are up to date", async ({ world }) => {
  const script = join(REPOSITORY, "scripts/generate-docs.ts");
  const { stderr, code } = await world.run([script, "--check"], { program: process.execPath });
  expect([stderr, code]).toEqual(["", 0]);
});

test("the command line's page has every flag and subcommand of the help", async ({ world }) => {
  const [flags, commands] = (await world.run(["--help"])).stdout.split("\nCommands:\n");
  const names = [...flags.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm), ...commands.matchAll(/^ {2}(\w+)/gm)].map(
    (match) => match[1],
  );
  expect(names).toEqual(expect.arrayContaining(["--print", "--allowedTools", "doctor"]));
  expect(names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(page("command-line.md")))).toEqual([]);
});

test("rein help shows the help, within 80 columns, unless a prompt follows", async ({ world }) => {
  const model = await world.serve([say("gladly")]);
  const { stdout } = await world.run(["help"]);
  expect(stdout).toContain("Usage: rein [options]");
  expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect((await world.run(["help", "mcp", "add"])).stdout).toContain("Usage: rein mcp add");
  expect((await world.run(["help", "me"])).stdout).toBe("gladly\n");
  expect(textOf(model.request(0))).toContain("help me");
});

test("/help keeps a long usage apart from its description", async ({ world }) => {
  expect((await world.run(["-p", "/help"])).stdout).toMatch(/^\/permissions .*\] {2}List/m);
});

test.skipIf(lacks("git")).for([
  ["hooks.md", "hooks"],
  ["instructions.md", "attribution"],
  ["permissions.md", "permissions"],
  ["plugins.md", "env"],
  ["providers.md", "providers"],
  ["settings.md", "limits"],
  ["terminal.md", "statusLine"],
])("rein uses all of the settings that %s shows", async ([name, key], { world }) => {
  world.settings("user", example(name, key));
  const { stdout, code } = await world.run(["doctor"]);
  expect(stdout).not.toContain("Not used");
  expect(code).toBe(0);
});

test("doctor names plansDirectory, which has no effect", async ({ world }) => {
  world.settings("user", { plansDirectory: "plans" });
  expect((await world.run(["doctor"])).stdout).toContain("does not use plansDirectory");
});
