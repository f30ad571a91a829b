import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";

export type Environment = Record<string, string | undefined>;

export interface Paths {
  home: string;
  /** Claude Code's folder. Read, never written. */
  claudeDir: string;
  /** Claude Code's state file. Read, never written. */
  claudeJson: string;
  reinHome: string;
  managedDir: string;
  /** rein's state for this working directory, such as transcripts. */
  projectState: string;
  cache: string;
}

const MANAGED_DIR = "/etc/claude-code";
const MAX_SLUG_LENGTH = 200;

export function resolvePaths(cwd: string, env: Environment): Paths {
  const home = resolve(env.HOME || (require("node:os") as typeof import("node:os")).homedir());
  const locate = (path: string): string => resolve(cwd, expandHome(path, home));
  const claudeDir = locate(env.CLAUDE_CONFIG_DIR || "~/.claude");
  const reinHome = locate(env.REIN_HOME || "~/.rein");
  return {
    home,
    claudeDir,
    claudeJson: join(env.CLAUDE_CONFIG_DIR ? claudeDir : home, ".claude.json"),
    reinHome,
    // A variable must not be a way around an administrator's policy.
    managedDir: env.REIN_MANAGED_DIR && !existsSync(MANAGED_DIR) ? locate(env.REIN_MANAGED_DIR) : MANAGED_DIR,
    projectState: stateDirectory(reinHome, cwd),
    cache: join(reinHome, "cache"),
  };
}

/** Where rein keeps a directory's state. `my-app` and `my_app` have one slug, so a hash tells such names apart. */
export function stateDirectory(reinHome: string, directory: string): string {
  const mark = /[^a-zA-Z0-9/]/.test(directory) ? `.${Bun.hash(directory).toString(36)}` : "";
  return join(reinHome, "projects", projectSlug(directory) + mark);
}

/** A directory's path as one file name, as in Claude Code's folder: `/srv/my.app` gives `-srv-my-app`. */
export function projectSlug(directory: string): string {
  const slug = directory.replace(/[^a-zA-Z0-9]/g, "-");
  if (slug.length <= MAX_SLUG_LENGTH) return slug;
  return `${slug.slice(0, MAX_SLUG_LENGTH)}-${Bun.hash(directory).toString(36)}`;
}

export function expandHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}

/** Whether `path` is `directory` or lies beneath it. Both are absolute and normalised; links are not followed. */
export function isInside(path: string, directory: string): boolean {
  return path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`);
}

/** `path` with its links resolved, or unchanged when they lead nowhere. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** The directories from `top` down to `bottom`, both included. */
export function directoriesBetween(top: string, bottom: string): string[] {
  const directories = [bottom];
  for (let current = bottom; current !== top && current !== "/"; directories.unshift(current)) {
    current = resolve(current, "..");
  }
  return directories;
}
