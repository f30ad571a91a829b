import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { PermissionMode, Session, Verdict } from "@rein/core";
import { loadConfig } from "@rein/settings";
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { requestFrom } from "../src/check.ts";
import { Policy } from "../src/policy.ts";

export interface Setup {
  allow?: string[];
  ask?: string[];
  deny?: string[];
  mode?: PermissionMode;
  /** By path from the project. A text that starts with `-> ` makes a link. */
  files?: Record<string, string>;
  sandbox?: boolean;
}

export interface Scratch {
  root: string;
  home: string;
  policy: Policy;
  session: Session;
  git(...args: string[]): string;
  verdict(call: string): Promise<Verdict>;
  /** The behaviour for each command, so that a failure shows them all. */
  bash(commands: string[]): Promise<Record<string, string>>;
}

/** A policy over a scratch project and home. It judges calls, and runs none. */
export async function scratchPolicy({
  mode = "default",
  files = {},
  sandbox = false,
  ...permissions
}: Setup = {}): Promise<Scratch> {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "rein-policy-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const [root, home] = [join(base, "project"), join(base, "home")];
  for (const directory of [root, home]) mkdirSync(directory);
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (text.startsWith("-> ")) symlinkSync(text.slice(3), path);
    else writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  const env = { HOME: home, PATH: "/usr/bin:/bin", REIN_MANAGED_DIR: join(base, "managed") };
  const config = await loadConfig({ cwd: root, env, flagSettings: JSON.stringify({ permissions }) });
  const policy = new Policy(config, {
    openPaths: () => [],
    warn: () => {},
    sandbox: () => ({ enabled: sandbox, covers: () => sandbox }),
    ripgrep: async () => rgPath,
  });
  const session = { root, cwd: root, directories: [] as string[], mode } as Session;
  const verdict = (call: string): Promise<Verdict> => policy.decide(requestFrom(call, session, home), session);
  return {
    root,
    home,
    policy,
    session,
    verdict,
    git: (...args) =>
      Bun.spawnSync(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { cwd: root, env })
        .stdout.toString()
        .trim(),
    async bash(commands) {
      const behaviors: Record<string, string> = {};
      for (const command of commands) behaviors[command] = (await verdict(`Bash(${command})`)).behavior;
      return behaviors;
    },
  };
}
