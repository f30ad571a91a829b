// A repository's own configuration can make `git status` run a program. An archive from a stranger can ship one.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Config, changeStamp, directoriesBetween, expandHome, runGit } from "@rein/settings";
import { isDirectory, locate } from "../locate.ts";

const NAMES_PROGRAM =
  /fsmonitor\s*=(?!\s*(true|false)\s*$)|\[\s*(filter|include|hook)|\b(textconv|external|command|program)\s*=/im;
const FETCHES_LAZILY = /promisor|partialclone/i;
const NAMES_TRANSPORT = /uploadpack|sshcommand|helper|askpass|proxy|vcs|protocol|::/i;

/** Each repository's submodules, for as long as its index stays the same. */
const submodules = new Map<string, { stamp: string; paths: string[] }>();

/** Whether git, run in `directory`, will start no program that the repository or one of its submodules names. */
export async function isPlainRepository(directory: string, config: Config): Promise<boolean> {
  const { real } = locate(directory);
  if (real === undefined || !isDirectory(real)) return false;
  for (const folder of directoriesBetween("/", real).reverse()) {
    // Ordinary files can pose as a bare repository, and a clone can deliver those.
    if (existsSync(join(folder, "HEAD"))) return false;
    if (!existsSync(join(folder, ".git"))) continue;
    const own = gitDirectory(folder);
    return existsSync(join(own, "HEAD")) && isPlain(folder, own, config);
  }
  return true;
}

async function isPlain(root: string, own: string, config: Config): Promise<boolean> {
  const common = resolve(own, read(join(own, "commondir")).trim());
  const settings = `${read(join(common, "config"))}\n${read(join(own, "config.worktree"))}`;
  if (NAMES_PROGRAM.test(settings) || (FETCHES_LAZILY.test(settings) && NAMES_TRANSPORT.test(settings))) return false;
  // Its commands would read another folder. A submodule names its own.
  const workTrees = [...settings.matchAll(/\bworktree\s*=(.*)/gi)].map(([, path = ""]) => resolve(own, path.trim()));
  if (workTrees.some((path) => locate(path).real !== root)) return false;
  const hookFolders = [...settings.matchAll(/hookspath\s*=(.*)/gi)].map(([, path = ""]) => path.trim());
  if (hookFolders.some((path) => /["\\;#%]/.test(path))) return false;
  const folders = [
    join(common, "hooks"),
    ...hookFolders.map((path) => resolve(root, expandHome(path, config.paths.home))),
  ];
  if (folders.some((folder) => existsSync(join(folder, "post-index-change")))) return false;

  const index = statSync(join(own, "index"), { throwIfNoEntry: false });
  if (!index) return true;
  const stamp = changeStamp(index);
  if (submodules.get(own)?.stamp !== stamp) {
    const { stdout, exitCode } = await runGit(config, ["ls-files", "--stage", "-z"], { cwd: root });
    if (exitCode !== 0) return false;
    submodules.set(own, {
      stamp,
      paths: [...stdout.matchAll(/(?:^|\0)160000 [^\t]*\t([^\0]+)/g)].map(([, path = ""]) => path),
    });
  }
  for (const path of submodules.get(own)?.paths ?? []) {
    const marker = join(root, path, ".git");
    if (!existsSync(marker)) continue;
    const inner = locate(dirname(marker)).real ?? root;
    if (!inner.startsWith(`${root}/`) || !(await isPlainRepository(inner, config))) return false;
  }
  return true;
}

function gitDirectory(root: string): string {
  const marker = join(root, ".git");
  return isDirectory(marker)
    ? marker
    : resolve(
        root,
        read(marker)
          .replace(/^gitdir:/, "")
          .trim(),
      );
}

function read(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
}
