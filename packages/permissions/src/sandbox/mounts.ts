import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Session } from "@rein/core";
import { type Config, isInside, realPath } from "@rein/settings";
import { isDirectory } from "../locate.ts";
import type { PathPattern } from "../path-pattern.ts";
import { hasProtectedName, ownPaths } from "../protected-paths.ts";
import { expandPatterns } from "./expand.ts";
import { configuredPaths, type PathLists } from "./settings.ts";

export type PathRules = Record<"denyRead" | "denyEdit" | "allowEdit", PathPattern[]>;

export interface MountOptions {
  config: Config;
  session: Session;
  rules: PathRules;
  bfs: string;
  signal: AbortSignal;
}

/** Protected from the file tools, but commits and package installs have to write them. */
const WRITTEN_BY_TOOLS = /^\.(git|yarn|pnp\..*)$/;
const STARTUP_FILES = ".bashrc .bash_profile .bash_login .bash_aliases .profile .zshrc .zshenv .zprofile .gitconfig";
/** Each names programs for git to run, or another place to take such names from. */
const GIT_CONTROLS = new Bun.Glob(
  "{config.worktree,commondir,worktrees/*/{commondir,gitdir,config.worktree},modules/{*,*/*,*/*/*}/{config,hooks}}",
);

export function workingDirectories(session: Session): string[] {
  return [session.root, ...session.directories].map(realPath).filter(isDirectory);
}

/** With the repository's own, which lies elsewhere when the work is in a subdirectory or a linked worktree. */
export function gitDirectories({ mainRoot }: Config, session: Session): string[] {
  const candidates = [mainRoot, ...workingDirectories(session)].map((directory) => join(directory, ".git"));
  return [...new Set(candidates)].filter(isDirectory);
}

export function writablePaths(config: Config, session: Session, rules: PathRules): string[] {
  const working = workingDirectories(session);
  const allowed = [...configuredPaths(config).allowWrite, ...rules.allowEdit].filter(({ glob }) => !glob);
  const git = gitDirectories(config, session).filter((path) => !working.some((top) => isInside(path, top)));
  return [...new Set([...working, ...git, ...allowed.map(({ base }) => base)])];
}

/** Writing any of these would get code run outside the sandbox, or change what the agent may do. */
function protectedPaths(config: Config, session: Session): string[] {
  const { home, claudeJson } = config.paths;
  const working = workingDirectories(session);
  const shipped = working
    .flatMap((directory) =>
      readdirSync(directory)
        .map((name) => `/${name}`)
        .filter(hasProtectedName)
        .map((name) => directory + name),
    )
    .filter((path) => !WRITTEN_BY_TOOLS.test(basename(path)) || (basename(path) === ".git" && !isDirectory(path)));
  const git = gitDirectories(config, session).flatMap((cwd) => [
    join(cwd, "hooks"),
    join(cwd, "config"),
    ...GIT_CONTROLS.scanSync({ cwd, absolute: true, onlyFiles: false }),
  ]);
  const own = [...ownPaths(config), claudeJson, process.execPath, config.env.CLAUDE_ENV_FILE ?? []].flat();
  const paths = [
    ...shipped,
    ...git,
    // The second entry makes the placeholder for a missing folder a folder, so that approvals can still be saved.
    join(session.root, ".claude"),
    join(session.root, ".claude/skills"),
    ...STARTUP_FILES.split(" ").map((name) => join(home, name)),
    ...own,
  ];
  // A subagent's worktree may lie inside one of them.
  return paths.filter((path) => path === session.root || !isInside(session.root, path));
}

/** Absolute paths without wildcards. */
export async function planMounts({ config, session, rules, bfs, signal }: MountOptions): Promise<PathLists<string>> {
  const configured = configuredPaths(config);
  const [allowRead, denyRead, denyWrite] = await Promise.all([
    expandPatterns(configured.allowRead, { behavior: "allow", bfs, signal }),
    expandPatterns([...configured.denyRead, ...rules.denyRead], { behavior: "deny", bfs, signal }),
    expandPatterns([...configured.denyWrite, ...rules.denyEdit], { behavior: "deny", bfs, signal }),
  ]);
  return {
    allowRead,
    denyRead: denyRead.filter((path) => existsSync(path)),
    allowWrite: writablePaths(config, session, rules),
    denyWrite: [...new Set([...protectedPaths(config, session), ...denyWrite])],
  };
}
