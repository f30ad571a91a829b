import { readFileSync } from "node:fs";
import { expect, REPOSITORY, say, test } from "../support/fixture.ts";

test("harmless flags of other clients are accepted", async ({ world }) => {
  const args = ["--debug=api", "--debug-to-stderr", "--thinking-display=omitted", "--no-chrome", "--setting-sources="];
  expect(await world.ask("hi", [say("ok")], { args })).toMatchObject({ stdout: "ok\n", code: 0 });
});

test.for([
  [["--managed-settings", "{}"], "--managed-settings is not supported"],
  [["--session-mirror"], "--session-mirror is not supported"],
  [["--plugin-dir-no-mcp=x"], "--plugin-dir-no-mcp is not supported"],
  [["--input-format=stream-json"], "Add --output-format stream-json"],
  [["--replay-user-messages"], "Add --input-format stream-json"],
  [["--permission-prompt-tool=stdio"], "Add --input-format stream-json"],
  [["--resume-session-at=x"], "needs -p and --resume"],
] as const)("%j is refused with the next step", async ([args, said], { world }) => {
  expect(await world.run(["-p", "hi", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(said) });
});

test("json with --verbose is an array of every message", async ({ world }) => {
  const { json } = await world.ask("hi", [say("a\u2028b")], { args: ["--output-format=json", "--verbose"] });
  expect(json()).toMatchObject([{ subtype: "init" }, { type: "assistant" }, { result: "a\u2028b" }]);
});

test("the manual names every flag and subcommand", async ({ world }) => {
  const { stdout } = await world.run(["--help"]);
  const manual = readFileSync(`${REPOSITORY}/docs/command-line.md`, "utf8");
  const names = [...stdout.matchAll(/--[\w-]+|(?<=^ {2})[a-z]+(?<!prompt)\b/gm)].map(([name]) => name);

  expect(names).toContain("acp");
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});
