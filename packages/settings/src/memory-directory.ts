import { join, resolve } from "node:path";
import type { Config } from "./config.ts";
import { expandHome, projectSlug, stateDirectory } from "./paths.ts";
import { isSwitchedOn } from "./switches.ts";

/** Where the agent keeps its notes, shared by a repository's worktrees. Undefined when memory is off. */
export function memoryDirectory({ bare, env, settings, layers, paths, mainRoot }: Config): string | undefined {
  if (bare || settings.autoMemoryEnabled === false || isSwitchedOn(env.CLAUDE_CODE_DISABLE_AUTO_MEMORY))
    return undefined;
  // Notes are written unasked, so a checked-in file does not get to say where.
  const chosen = layers.findLast(({ source, values }) => source !== "project" && values.autoMemoryDirectory)?.values
    .autoMemoryDirectory;
  if (chosen) return resolve(mainRoot, expandHome(chosen, paths.home));
  return join(stateDirectory(paths.reinHome, mainRoot), "memory");
}

/** Where Claude Code keeps its own notes on this project. Read, never written. */
export function claudeMemoryDirectory({ paths, mainRoot }: Config): string {
  return join(paths.claudeDir, "projects", projectSlug(mainRoot), "memory");
}
