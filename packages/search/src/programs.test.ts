import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";

const version = (path) => Bun.spawnSync([path, "--version"]).stdout.toString();
let scratch: string;

beforeEach(() => {
  vi.resetModules();
  scratch = mkdtempSync(join(tmpdir(), "rein-programs-"));
  vi.stubEnv("TMPDIR", scratch);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(scratch, { recursive: true });
});

describe.each([
  ["with a cache", "state"],
  ["where no cache can be written", "missing/state"],
])("%s", (_, home) => {
  beforeEach(() => {
    vi.stubEnv("REIN_HOME", join(scratch, home));
  });

  test("each program has a path that runs, even after the cache is deleted", async () => {
    const { searchProgramPath } = await import("./programs.ts");
    expect(version(searchProgramPath("bfs"))).toMatch(/^bfs /);
    expect(version(searchProgramPath("ugrep"))).toMatch(/^ugrep /);
    expect(version(searchProgramPath("rg"))).toMatch(/^ripgrep /);
    rmSync(join(scratch, home), { recursive: true, force: true });
    expect(version(searchProgramPath("rg"))).toMatch(/^ripgrep /);
  });

  test("a private directory holds all three", async () => {
    const directory = (await import("./programs.ts")).searchBinDirectory();
    expect(readdirSync(directory).sort()).toEqual(["bfs", "rg", "ugrep"]);
    expect(statSync(directory).mode & 0o777).toBe(0o700);
    expect(version(join(directory, "ugrep"))).toMatch(/^ugrep /);
  });
});
