import { type Config, isInside } from "@rein/settings";
import { locate } from "./locate.ts";

/** Writing to any of these makes some other program run code later, or changes what the agent may do. */
const DIRECTORIES =
  /\/(\.git|\.config\/git|\.claude(?!\/worktrees\/.)|\.vscode|\.idea|\.husky|\.cargo|\.devcontainer|\.yarn|\.mvn)(\/|$)/i;

const FILES = new Set(
  `.mcp.json .claude.json .gitconfig .gitmodules
  .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc
  .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml
  .bazelrc .bazelversion .bazeliskrc gradle-wrapper.properties maven-wrapper.properties
  .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
  .devcontainer.json .ripgreprc pyrightconfig.json`.split(/\s+/),
);

export function hasProtectedName(path: string): boolean {
  return DIRECTORIES.test(path) || FILES.has(path.slice(path.lastIndexOf("/") + 1).toLowerCase());
}

/** rein's own state and settings, under every name that they have. */
export function ownPaths({ paths, layers }: Config): string[] {
  const settingsFiles = layers.map(({ path }) => path).filter((path) => path.startsWith("/"));
  const own = [paths.reinHome, paths.claudeDir, paths.managedDir, ...settingsFiles];
  return own.flatMap((path) => locate(path).names);
}

export function isInsideAny(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => isInside(path, directory));
}
