import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { GENERATED } from "../../scripts/build/paths.ts";
import { BINARY } from "../support/world.ts";

export interface ShellResult {
  stdout: string;
  stderr: string;
  status: number;
}

/**
 * Runs a bash script in an empty folder with an empty home. `$REIN` is the executable, `rg`, `bfs` and `ugrep` on the
 * PATH are links to it, and `$NATIVE/NAME.bin` are the programs that it embeds.
 */
export async function bash(script: string): Promise<ShellResult> {
  const root = mkdtempSync(join(tmpdir(), "rein-binary-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const name of ["home", "bin", "work"]) mkdirSync(join(root, name));
  for (const name of ["rg", "bfs", "ugrep"]) symlinkSync(BINARY, join(root, "bin", name));
  const child = Bun.spawn(["bash", "--norc", "-c", script], {
    cwd: join(root, "work"),
    env: { HOME: join(root, "home"), PATH: `${root}/bin:/usr/bin:/bin`, REIN: BINARY, NATIVE: GENERATED },
    stdin: "ignore",
    stderr: "pipe",
  });
  const [stdout, stderr, status] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, status };
}

/** The result of a script that printed this, complained of nothing and succeeded. */
export function printed(stdout: string): ShellResult {
  return { stdout, stderr: "", status: 0 };
}
