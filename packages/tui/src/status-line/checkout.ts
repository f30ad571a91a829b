import { basename } from "node:path";
import type { JsonObject } from "@rein/core";
import { type Config, runGit } from "@rein/settings";

export interface Checkout {
  repo?: JsonObject;
  worktree?: JsonObject & { name: string };
}

/** The repository and the linked worktree, as a status line's input names them. */
export async function describeCheckout(config: Config): Promise<Checkout> {
  const { isGitRepository, projectRoot, mainRoot } = config;
  if (!isGitRepository) return {};
  const git = async (cwd: string, ...args: string[]): Promise<string | undefined> =>
    (await runGit(config, args, { cwd }).catch(() => undefined))?.stdout.trim() || undefined;
  const branchIn = (cwd: string): Promise<string | undefined> => git(cwd, "symbolic-ref", "--short", "-q", "HEAD");

  const remote = (await git(projectRoot, "config", "--get", "remote.origin.url")) ?? "";
  // Both https://user:token@host:port/owner/name.git and user@host:owner/name.git.
  const [, host, owner, name] =
    /^(?:\w+(?:\+\w+)?:\/\/)?(?:[^/]*@)?([^/:.][^/:]*)(?::\d+(?=\/))?[:/]([^/].*)\/([^/]+?)(?:\.git)?\/?$/.exec(
      remote,
    ) ?? [];
  const repo = host ? { host, owner, name } : undefined;
  if (projectRoot === mainRoot) return { repo };
  const [branch, original_branch] = await Promise.all([branchIn(projectRoot), branchIn(mainRoot)]);
  const worktree = { name: basename(projectRoot), path: projectRoot, branch, original_cwd: mainRoot, original_branch };
  return { repo, worktree };
}
