import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Behavior, ToolError } from "@rein/core";
import { type PathPattern, pathMatcher } from "../path-pattern.ts";

export interface ExpandOptions {
  behavior: Exclude<Behavior, "ask">;
  bfs: string;
  signal: AbortSignal;
}

const SKIPPED = "-exclude ( -path /proc -o -path /sys )".split(" ");
/** Printed with a final slash. A command could close a directory to hide a file from this search, then reopen it. */
const CLOSED_DIRECTORIES = "-type d ( ! -readable -o ! -executable ) -printf %p/\\0 -prune".split(" ");

/** Mounts need real paths, so each wildcard is matched against what exists now. */
export async function expandPatterns(patterns: PathPattern[], options: ExpandOptions): Promise<string[]> {
  const literal = patterns.filter(({ glob }) => !glob).map(({ base }) => base);
  const byBase = Map.groupBy(
    patterns.filter(({ glob, base }) => glob && existsSync(base)),
    ({ base }) => base,
  );
  const found = await Promise.all(Array.from(byBase, ([base, group]) => search(base, group, options)));
  return [...new Set([...literal, ...found.flat()])];
}

/** One walk for all of a directory's patterns. bfs picks by last name, and the rule's own matcher decides. */
async function search(
  base: string,
  patterns: PathPattern[],
  { behavior, bfs, signal }: ExpandOptions,
): Promise<string[]> {
  const globs = patterns.map(({ glob }) => glob);
  const deepest = Math.max(...globs.map((glob) => glob.split("/").length));
  const depth = globs.some((glob) => glob.includes("**")) ? [] : ["-maxdepth", String(deepest)];
  const names = globs.flatMap((glob) => ["-o", "-name", /[{?[]/.test(glob) ? "*" : glob.replace(/.*\//s, "")]);
  const expression = [...depth, ...SKIPPED, ...CLOSED_DIRECTORIES, "-o", "(", "-false", ...names, ")", "-print0"];
  const child = Bun.spawn([bfs, "-H", base, ...expression], { stdio: ["ignore", "pipe", "ignore"], env: {}, signal });
  const [listing, status] = await Promise.all([child.stdout.text(), child.exited]);
  signal.throwIfAborted();
  // Status 1 is for files that went away during the walk.
  if (status > 1) throw new ToolError(`Cannot search ${base} for denied files, so the command did not run.`);
  const matchers = patterns.map(pathMatcher);
  const covered = (path: string): boolean => matchers.some((matches) => matches(path));
  return listing.split("\0").flatMap((path) => {
    if (path.endsWith("/")) return behavior === "deny" ? path.slice(0, -1) : [];
    return path && covered(path) && !covered(dirname(path)) ? path : [];
  });
}
