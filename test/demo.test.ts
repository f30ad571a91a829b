import { dirname, join } from "node:path";
import { expect, lacks, REPOSITORY, test } from "./support/fixture.ts";

const bun = { program: process.execPath, env: { PATH: `${dirname(process.execPath)}:${process.env.PATH}` } };

test("the sample project starts with a failing test", async ({ world }) => {
  const { code, stderr } = await world.run([join(REPOSITORY, "scripts/demo/test.js")], bun);
  expect(code).toBe(1);
  expect(stderr).toContain("2850");
});

test.skipIf(lacks("git"))("the demo fixes the sample project without a key", async ({ world }) => {
  const env = { ...bun.env, ANTHROPIC_API_KEY: undefined };
  const { code, stdout, stderr } = await world.run([join(REPOSITORY, "scripts/demo.ts")], { ...bun, env });

  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("is a script on loopback");
  expect(stdout + stderr).toMatch(/Bash.*Grep.*Read.*Edit.*Bash/s);
  expect(stdout).toContain("Fixed: `cartTotal`");
  expect(stdout).toMatch(/^\+.*item\.cents \* item\.quantity/m);
  expect(stdout).toMatch(/3 checks passed\n$/);
  expect(stderr).not.toContain("refused a request");
});
