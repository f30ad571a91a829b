import { existsSync, lstatSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { messageOf, type Session, UserError } from "@rein/core";
import { runGit, worktreesFolder, writeAtomic } from "@rein/settings";
import type { Runtime } from "../runtime.ts";

export interface Worktree {
  path: string;
  /** Removes it and its branch, unless it holds work. */
  removeIfUnchanged(): Promise<void>;
}

/** A version control's own files change when it is merely asked for a status. */
const BOOKKEEPING = /^\.(git|hg|svn|jj)\//;

/** A checkout of HEAD on a new branch, under `.claude/worktrees`. An existing one of that name is used as it is. */
export async function createWorktree(runtime: Runtime, session: Session, name: string): Promise<Worktree> {
  const { config, hooks } = runtime;
  if (!/^\w[\w.-]*$/.test(name)) throw new UserError(`"${name}" cannot name a worktree. Use letters, digits, - and _.`);
  if (hooks.listensTo("WorktreeCreate")) return createByHook(runtime, session, name);
  if (!config.isGitRepository)
    throw new UserError(`A worktree needs a git repository, and ${config.cwd} is not in one.`);

  const git = async (args: string[], cwd: string = session.root): Promise<string> => {
    const { exitCode, stdout, stderr } = await runGit(config, args, { cwd });
    if (exitCode !== 0) throw new UserError(`git ${args[0]} failed for the worktree ${name}: ${stderr.trim()}`);
    return stdout.trim();
  };
  const folder = worktreesFolder(config);
  const path = join(folder, name);
  const branch = `worktree-${name}`;
  const base = await git(["rev-parse", "--verify", "HEAD"]).catch((error) => {
    throw new UserError(`A worktree starts from a commit. Make the first one. ${messageOf(error)}`);
  });
  if (!existsSync(join(path, ".git"))) {
    writeAtomic(join(folder, ".gitignore"), "*\n", { mode: 0o644 });
    // `git worktree remove` leaves the branch behind, with the commits that were made on it.
    const start = (await git(["branch", "--list", branch])) ? [path, branch] : ["-b", branch, path, base];
    await oneAtATime(() => git(["worktree", "add", "--quiet", ...start]));
  }
  return {
    path,
    async removeIfUnchanged() {
      // git would delete ignored files, and untracked ones that its settings hide, without a word.
      const changes = await git(["status", "--porcelain", "--untracked-files=normal", "--ignored"], path);
      if (changes || (await git(["rev-parse", "HEAD", branch], path)) !== `${base}\n${base}`) return;
      await oneAtATime(async () => {
        await git(["worktree", "remove", path]);
        await git(["branch", "-D", branch]);
      });
    },
  };
}

async function createByHook({ hooks }: Runtime, session: Session, name: string): Promise<Worktree> {
  const { block, specific } = await hooks.fire("WorktreeCreate", { name }, { session });
  const path = specific.findLast((output) => output.worktreePath)?.worktreePath;
  if (block !== undefined || typeof path !== "string" || !isAbsolute(path) || !existsSync(path)) {
    throw new UserError(
      `The WorktreeCreate hook gave no directory. ${block ?? "It must print an absolute path last."}`,
    );
  }
  const before = fingerprint(path);
  return {
    path,
    async removeIfUnchanged() {
      if (fingerprint(path) === before) await hooks.fire("WorktreeRemove", { worktree_path: path }, { session });
    },
  };
}

/** Names, sizes and times, since a hook may use any version control, or none. */
function fingerprint(cwd: string): number | bigint {
  const names = [...new Bun.Glob("**").scanSync({ cwd, dot: true })].filter((name) => !BOOKKEEPING.test(name));
  const stamps = names.sort().map((name) => {
    const { size, mtimeMs } = lstatSync(join(cwd, name));
    return `${name} ${size} ${mtimeMs}`;
  });
  return Bun.hash(stamps.join("\0"));
}

let lastChange: Promise<unknown> = Promise.resolve();

/** git reads its list of worktrees without a lock, and fails on one that is half made. */
function oneAtATime<T>(change: () => Promise<T>): Promise<T> {
  const next = lastChange.then(change);
  lastChange = next.catch(() => {});
  return next;
}
