import { copyFileSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { seal, sha256 } from "../../packages/settings/src/seal.ts";
import { expect, test } from "../support/fixture.ts";

test("install, update from a server, refuse a bad download, roll back", async ({ world }) => {
  const command = world.path("~/.local/bin/rein");
  expect((await world.run(["update", "--from", "x"])).stderr).toContain("rein install");
  expect((await world.run(["install"])).stdout).toContain("to your PATH");
  const first = realpathSync(command);
  expect(`${Bun.spawnSync([command, "-v"], { env: {} }).stdout}`).toContain("(rein)");

  // Sealing again gives other bytes that still run.
  const next = world.path("release/rein-linux-x64");
  mkdirSync(world.path("release"));
  copyFileSync(first, next);
  await seal(next);
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => new Response(Bun.file(world.path(`release${new URL(url).pathname}`))),
  });

  world.write({ "release/SHA256SUMS": `${"0".repeat(64)}  rein-linux-x64\r\n` });
  expect((await world.run(["update", "--from", "release"])).stderr).toContain("Nothing was changed");
  expect(realpathSync(command)).toBe(first);

  world.write({ "release/SHA256SUMS": `${await sha256(Bun.file(next))}  rein-linux-x64\n` });
  expect((await world.run(["update", "--from", `${server.url}`])).stdout).toContain("Updated");
  expect(realpathSync(command)).not.toBe(first);

  const second = realpathSync(command);
  expect((await world.run(["update", "--from", `file://${next}`])).stdout).toContain("already the current");
  expect((await world.run(["update", "--from", "nowhere"])).stderr).toContain("nowhere does not exist");

  expect((await world.run(["update", "--rollback"])).code).toBe(0);
  expect(realpathSync(command)).toBe(first);
  writeFileSync(second, "damaged");
  expect((await world.run(["update", "--rollback"])).stderr).toContain("not a rein executable");
  expect(realpathSync(command)).toBe(first);

  writeFileSync(next, "#!/bin/sh\necho '9.9.9 (rein)'\n");
  const forged = await world.run(["update", "--from", next, "--sha256", await sha256(Bun.file(next))]);
  expect(forged.stderr).toContain("not a rein executable");
  expect(readdirSync(world.path("~/.local/share/rein")).filter((name) => name.startsWith(".incoming"))).toEqual([]);
});

test("install leaves another program's file alone", async ({ world }) => {
  world.write({ "bin/rein": "mine" });
  const { stderr, code } = await world.run(["install", "--bin-dir", "bin"]);
  expect([world.read("bin/rein"), stderr, code]).toEqual(["mine", expect.stringContaining("--force"), 1]);
  expect((await world.run(["install", "--bin-dir", "bin/rein"])).stderr).toContain("Choose another --bin-dir");
  expect(world.exists("~/.local/share/rein")).toBe(false);
});

test.for([
  ["rein ho", "hooks"],
  ["rein hooks t", "test"],
  ["rein hooks test PreT", "PreToolUse"],
  ["rein -p --output-format s", "stream-json"],
  ["rein --max-b", "--max-budget-usd"],
])("bash completes `%s`", async ([line, expected], { world }) => {
  const { stdout: script } = await world.run(["completion", "bash"]);
  const ask = `COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _rein; echo "\${COMPREPLY[*]}"`;
  expect(`${Bun.spawnSync(["/bin/bash", "--norc", "-c", `${script}\n${ask}`], { env: {} }).stdout}`).toBe(
    `${expected}\n`,
  );
});
