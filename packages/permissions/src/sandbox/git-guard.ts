import { lstatSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Session } from "@rein/core";
import { type Config, gitConfigVariables, isInside, readTextFile, runGit } from "@rein/settings";
import { escapeGlob } from "../path-pattern.ts";
import { gitDirectories, workingDirectories } from "./mounts.ts";

function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/**
 * A new `.git/commondir`, or a `HEAD` that makes a folder a bare repository, would have git outside the sandbox obey
 * a command's own configuration. Placeholders for them would break git, so the returned function moves them aside.
 */
export function watchForRedirects(config: Config, session: Session): () => string[] {
  const pointers = gitDirectories(config, session).map((directory) => join(directory, "commondir"));
  const heads = workingDirectories(session).map((directory) => join(directory, "HEAD"));
  const absent = [...pointers, ...heads].filter((path) => !isPresent(path));
  return () =>
    absent.filter(isPresent).map((path) => {
      const aside = `${path}.blocked-${Date.now()}`;
      renameSync(path, aside);
      return `The sandbox renamed ${path} to ${aside}: it would change the configuration that git obeys.`;
    });
}

/** The text of the user's own list of files for git to ignore. */
export async function readGlobalIgnores(config: Config): Promise<string> {
  if (!config.isGitRepository || !Bun.which("git", { PATH: config.env.PATH })) return "";
  const { stdout } = await runGit(config, ["config", "--global", "--includes", "--path", "core.excludesFile"]);
  const usual = join(config.env.XDG_CONFIG_HOME || join(config.paths.home, ".config"), "git/ignore");
  return readTextFile(stdout.trim() || usual) ?? "";
}

export interface IgnoreOptions {
  config: Config;
  file: string;
  globalIgnores: string;
  placeholders: readonly string[];
}

/** Variables that hide the placeholders from git, which would list them in `status` and fail on them in `add -A`. */
export function ignorePlaceholders({
  config,
  file,
  globalIgnores,
  placeholders,
}: IgnoreOptions): Record<string, string> {
  const { projectRoot, env } = config;
  const lines = placeholders
    .filter((path) => isInside(path, projectRoot))
    .map((path) => escapeGlob(path.slice(projectRoot.length)));
  writeFileSync(file, [globalIgnores, ...lines, ""].join("\n"));
  return gitConfigVariables(env, [["core.excludesFile", file]]);
}
