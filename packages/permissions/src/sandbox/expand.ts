import { existsSync } from "node:fs";
import { ToolError } from "@rein/core";
import { type PathPattern, pathMatcher } from "../path-pattern.ts";

/** Mounts need real paths, so each wildcard is matched against what exists now. */
export async function expandPatterns(patterns: PathPattern[], bfs: string, signal: AbortSignal): Promise<string[]> {
  const literal = patterns.filter(({ glob }) => !glob).map(({ base }) => base);
  const byBase = Map.groupBy(
    patterns.filter(({ glob, base }) => glob && existsSync(base)),
    ({ base }) => base,
  );
  const found = await Promise.all(Array.from(byBase, ([base, group]) => search(base, group, bfs, signal)));
  return [...new Set([...literal, ...found.flat()])];
}

/** One walk for all of a directory's patterns. bfs picks by last name, and the rule's own matcher decides. */
async function search(base: string, patterns: PathPattern[], bfs: string, signal: AbortSignal): Promise<string[]> {
  const globs = patterns.map(({ glob }) => glob);
  const deepest = Math.max(...globs.map((glob) => glob.split("/").length));
  const depth = globs.some((glob) => glob.includes("**")) ? [] : ["-maxdepth", String(deepest)];
  const names = globs.flatMap((glob) => ["-o", "-name", /[{?[]/.test(glob) ? "*" : glob.replace(/.*\//s, "")]);
  const skipped = ["-exclude", "(", "-path", "/proc", "-o", "-path", "/sys", ")"];
  const child = Bun.spawn([bfs, "-H", base, ...depth, ...skipped, "(", "-false", ...names, ")", "-print0"], {
    stdio: ["ignore", "pipe", "ignore"],
    env: {},
    signal,
  });
  const [listing, status] = await Promise.all([child.stdout.text(), child.exited]);
  signal.throwIfAborted();
  // Status 1 is for directories that cannot be listed.
  if (status > 1) throw new ToolError(`Cannot search ${base} for denied files, so the command did not run.`);
  const matchers = patterns.map(pathMatcher);
  const covered = (path: string): boolean => path !== "" && matchers.some((matches) => matches(path));
  return listing.split("\0").filter((path) => covered(path) && !covered(path.slice(0, path.lastIndexOf("/"))));
}
