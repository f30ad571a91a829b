import { basename, dirname, join, resolve } from "node:path";
import { readTextFile, statIfPresent } from "./files.ts";
import { directoriesBetween, realPath } from "./paths.ts";

export interface Project {
  /** The top of the git work tree, or else the working directory. */
  projectRoot: string;
  /** The main checkout when the project is a linked worktree, or else `projectRoot`. */
  mainRoot: string;
  isGitRepository: boolean;
}

export function findProject(cwd: string): Project {
  for (const directory of directoriesBetween("/", cwd).reverse()) {
    const marker = statIfPresent(join(directory, ".git"));
    // Anyone can plant /tmp/.git, and with it settings for every folder beneath.
    if (!marker || (directory !== cwd && marker.uid !== statIfPresent(cwd)?.uid)) continue;
    const mainRoot = marker.isFile() ? mainCheckout(directory) : undefined;
    return { projectRoot: directory, mainRoot: mainRoot ?? directory, isGitRepository: true };
  }
  return { projectRoot: cwd, mainRoot: cwd, isGitRepository: false };
}

function mainCheckout(worktree: string): string | undefined {
  const marker = join(worktree, ".git");
  const pointer = /^gitdir: (.+)/.exec(readTextFile(marker) ?? "")?.[1];
  if (!pointer) return undefined;
  const gitDirectory = realPath(resolve(worktree, pointer));
  const common = dirname(dirname(gitDirectory));
  if (basename(common) !== ".git") return undefined;
  // A worktree shares its repository's trust, so the repository must point back at it.
  const backLink = readTextFile(join(gitDirectory, "gitdir"))?.trim();
  return backLink && realPath(resolve(gitDirectory, backLink)) === realPath(marker) ? dirname(common) : undefined;
}

/** Where rein makes its worktrees. */
export function worktreesFolder({ mainRoot }: Project): string {
  return join(mainRoot, ".claude", "worktrees");
}
