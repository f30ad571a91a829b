import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "@rein/core";
import type { Config } from "./config.ts";
import { readTextFile } from "./files.ts";

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** The top of the work tree to use, whatever git would discover or `core.worktree` says. */
  root?: string;
}

type Override = [key: string, value: string];

interface Entry {
  key: string;
  value: string;
  /** From the repository, not from the user or the system. */
  shipped: boolean;
}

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
  /^(filter\..*\.(clean|smudge|process|required)|diff\.(external|.*\.(command|textconv))|merge\..*\.driver|credential\.(.+\.)?helper|core\.(sshcommand|askpass|editor|alternaterefscommand)|gpg\.(.+\.)?program|hook\..*\.command)$/s;

const REMOTE_PROGRAM_KEY = /^remote\..*\.(uploadpack|vcs)$/s;

const DIFF_FLAGS = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];

/** For what configuration cannot override. */
const FLAGS: Record<string, string[]> = {
  status: ["--ignore-submodules=dirty"],
  diff: DIFF_FLAGS,
  show: DIFF_FLAGS,
  log: DIFF_FLAGS,
};

const OFFLINE = new Set(["status", "log", "diff", "show", "rev-parse", "symbolic-ref"]);

/** Commands that run nothing a repository names, given the flags above. */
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

  const { root, signal, cwd = config.cwd } = options;
  const location = root ? [`--git-dir=${join(root, ".git")}`, `--work-tree=${root}`] : [];

  const run = async (argv: string[], env: Record<string, string>): Promise<GitResult> => {
    const child = Bun.spawn([program, "--no-pager", ...location, ...argv], {
      cwd,
      env,
      signal,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [stdout, stderr, exitCode] = await Promise.all([
      new Response(child.stdout).text(),
      new Response(child.stderr).text(),
      child.exited,
    ]);
    return { exitCode, stdout, stderr };
  };

  let entries: Entry[] = [];
  if (!INERT.has(command) && !(command === "status" && root && definesNoFilter(root))) {
    const listing = await run(["config", "--list", "--includes", "--show-scope", "-z"], environment(config.env, []));
    if (listing.exitCode !== 0) return listing;
    entries = parseListing(listing.stdout);
  }
  const env = environment(config.env, [...ALWAYS, ...disarm(entries)]);
  // Any command may fetch an object that a partial clone lacks, and nothing overrides a remote's program.
  if (OFFLINE.has(command) || entries.some(({ key, shipped }) => shipped && REMOTE_PROGRAM_KEY.test(key))) {
    env.GIT_ALLOW_PROTOCOL = "none";
  }
  return run([command, ...(FLAGS[command] ?? []), ...rest], env);
}

/** Spares start-up a process: filters are the only programs left for `git status` to run. */
function definesNoFilter(root: string): boolean {
  const text = existsSync(join(root, ".git/commondir")) ? undefined : readTextFile(join(root, ".git/config"));
  return text !== undefined && !/filter|include|worktreeconfig/i.test(text);
}

function parseListing(listing: string): Entry[] {
  return [...listing.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)].map(([, scope, key = "", value = ""]) => ({
    key,
    value,
    shipped: scope === "local" || scope === "worktree",
  }));
}

function disarm(entries: Entry[]): Override[] {
  const programs = entries.filter(({ key }) => PROGRAM_KEY.test(key));
  // Such a name would not survive the way back to git, so its program could not be switched off.
  if (programs.some(({ key }) => key.includes("\uFFFD"))) {
    throw new UserError("The repository's git configuration has a section name that is not UTF-8. Rename it.");
  }
  const shipped = new Set(programs.filter((entry) => entry.shipped).map(({ key }) => key));
  return [
    ...[...shipped].map((key): Override => [key, key === "core.sshcommand" ? "ssh" : ""]),
    ...programs
      .filter((entry) => !entry.shipped && shipped.has(entry.key))
      .map(({ key, value }): Override => [key, value]),
  ];
}

/** The variables that add `overrides` to those of `env`. `-c` cannot carry a key that holds `=`. */
export function gitConfigVariables(env: Record<string, string>, overrides: Override[]): Record<string, string> {
  const offset = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables: Record<string, string> = { GIT_CONFIG_COUNT: String(offset + overrides.length) };
  for (const [index, [key, value]] of overrides.entries()) {
    variables[`GIT_CONFIG_KEY_${offset + index}`] = key;
    variables[`GIT_CONFIG_VALUE_${offset + index}`] = value;
  }
  return variables;
}

function environment(base: Record<string, string>, overrides: Override[]): Record<string, string> {
  // These are set inside a git hook, and would point every command at that hook's repository.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, GIT_CONFIG: _file, ...env } = base;
  return {
    ...env,
    ...gitConfigVariables(base, overrides),
    GIT_OPTIONAL_LOCKS: "0",
    GIT_TERMINAL_PROMPT: "0",
    // Even when empty, this keeps git from using `core.gitProxy`.
    GIT_PROXY_COMMAND: base.GIT_PROXY_COMMAND ?? "",
  };
}
