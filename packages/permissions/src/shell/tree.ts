import { relative, resolve } from "node:path";
import { type Config, readableEntries } from "@rein/settings";
import { isDirectory, locate } from "../locate.ts";
import type { Descent } from "./effects.ts";

export interface TreeEntry {
  /** Relative to the top. */
  path: string;
  /** A link, or reached through one. */
  linked: boolean;
}

/** The files and links beneath `top`, or undefined when there are more than `maxEntries`. */
export function walkTree(top: string, descent: Descent, maxEntries: number): TreeEntry[] | undefined {
  const found: TreeEntry[] = [];
  const pending: TreeEntry[] = [{ path: "", linked: false }];
  const entered = new Set<string | undefined>();
  let budget = maxEntries;
  for (let folder = pending.pop(); folder; folder = pending.pop()) {
    for (const entry of readableEntries(`${top}/${folder.path}`)) {
      if (--budget < 0) return undefined;
      if (entry.isSymbolicLink() && descent.followsLinks === false) continue;
      const path = folder.path + entry.name;
      const linked = folder.linked || entry.isSymbolicLink();
      const crosses = entry.isSymbolicLink() && descent.followsLinks && isDirectory(`${top}/${path}`);
      if (entry.isDirectory() || crosses) {
        if (descent.skipsDirectory?.(entry.name)) continue;
        const real = crosses ? locate(`${top}/${path}`).real : path;
        if (!entered.has(real)) pending.push({ path: `${path}/`, linked });
        entered.add(real);
      } else if (!descent.skipsFile?.(entry.name)) found.push({ path, linked });
    }
  }
  return found;
}

/** The files that ripgrep would search, by its own account, since its ignore rules are its own. */
export async function ripgrepTree(
  program: string,
  { root, cwd, options }: { root: string; cwd: string; options: string[] },
  { env, limits }: Config,
): Promise<TreeEntry[] | undefined> {
  const child = Bun.spawn([program, "--files", "--null", "--no-messages", ...options, "--", root], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: limits.commandCheckTimeoutMs,
  });
  const [listing] = await Promise.all([new Response(child.stdout).text(), child.exited]);
  if (child.signalCode) return undefined;
  // A user's configuration file can turn on --follow.
  const linked = options.includes("-L") || options.includes("--follow") || Boolean(env.RIPGREP_CONFIG_PATH);
  return listing
    .split("\0")
    .flatMap((path) => (path ? { path: relative(resolve(cwd, root), resolve(cwd, path)), linked } : []));
}
