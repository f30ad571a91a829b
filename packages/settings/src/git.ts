import { UserError } from "@rein/core";
import type { Config } from "./config.ts";

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  cwd?: string;
  signal?: AbortSignal;
}

type Override = [key: string, value: string];

const ALWAYS: Override[] = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", "/dev/null"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ["log.showSignature", "false"],
  ["protocol.ext.allow", "never"],
  // A submodule has a configuration of its own, which git would obey on entering it.
  ["submodule.recurse", "false"],
  ["fetch.recurseSubmodules", "false"],
  ["status.submoduleSummary", "false"],
  ["diff.submodule", "short"],
];

/** Keys that name a program. A repository's own value gives way to the user's, or to nothing. */
const PROGRAM_KEY =
  /^(filter\..+\.(clean|smudge|process|required)|diff\.(external|.+\.(command|textconv))|merge\..+\.driver|credential\.(.+\.)?helper|core\.(sshcommand|askpass|editor|alternaterefscommand)|gpg\.(.+\.)?program)$/;

const DIFF_FLAGS = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];

/** For what configuration cannot override. */
const FLAGS: Record<string, string[]> = {
  status: ["--ignore-submodules=dirty"],
  diff: DIFF_FLAGS,
  show: DIFF_FLAGS,
  log: DIFF_FLAGS,
  fetch: ["--upload-pack=git-upload-pack"],
};

/** Commands that read neither the work tree's content nor a remote of the repository. */
const INERT = new Set(["clone", "init", "log", "rev-parse", "symbolic-ref"]);

/** Runs git, with the subcommand first in `args`, so that the repository's own configuration starts no program. */
export async function runGit(
  config: Pick<Config, "cwd" | "env">,
  args: string[],
  options: GitOptions = {},
): Promise<GitResult> {
  const [command = "", ...rest] = args;
  const program = Bun.which("git", { PATH: config.env.PATH ?? "/usr/bin:/bin" });
  if (!program) throw new UserError("git was not found. Install it, or add its folder to PATH.");

  const run = async (argv: string[], overrides: Override[]): Promise<GitResult> => {
    const child = Bun.spawn([program, "--no-pager", ...argv], {
      cwd: options.cwd ?? config.cwd,
      env: environment(config.env, overrides),
      signal: options.signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [stdout, stderr, exitCode] = await Promise.all([
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
      child.exited,
    ]);
    return { exitCode, stdout, stderr };
  };

  const overrides = [...ALWAYS];
  if (!INERT.has(command)) {
    const listing = await run(["config", "--list", "--includes", "--show-scope", "-z"], []);
    if (listing.exitCode !== 0) return listing;
    overrides.push(...disarm(listing.stdout));
  }
  return run([command, ...(FLAGS[command] ?? []), ...rest], overrides);
}

function disarm(listing: string): Override[] {
  const own: Override[] = [];
  const shipped = new Set<string>();
  for (const [, scope, key = "", value = ""] of listing.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)) {
    if (!PROGRAM_KEY.test(key)) continue;
    if (scope === "local" || scope === "worktree") shipped.add(key);
    else own.push([key, value]);
  }
  const blanked = [...shipped].map((key): Override => [key, key === "core.sshcommand" ? "ssh" : ""]);
  return [...blanked, ...own.filter(([key]) => shipped.has(key))];
}

/** Overrides travel in variables, because `-c` cannot carry a key that holds `=`. */
function environment(base: Record<string, string>, overrides: Override[]): Record<string, string> {
  const offset = Number(base.GIT_CONFIG_COUNT) || 0;
  // These are set inside a git hook, and would point every command at that hook's repository.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, GIT_CONFIG: _file, ...env } = base;
  for (const [index, [key, value]] of overrides.entries()) {
    env[`GIT_CONFIG_KEY_${offset + index}`] = key;
    env[`GIT_CONFIG_VALUE_${offset + index}`] = value;
  }
  return {
    ...env,
    GIT_CONFIG_COUNT: String(offset + overrides.length),
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    GIT_PROXY_COMMAND: base.GIT_PROXY_COMMAND ?? "",
  };
}
