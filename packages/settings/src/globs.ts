/** A glob that starts with `!` matches nothing. */
export function matchesAny(globs: readonly string[], path: string): boolean {
  return globs.some((glob) => !glob.startsWith("!") && new Bun.Glob(glob).match(path));
}

/** Whether a rule's or a skill's `paths` cover a relative path. A folder covers all that is beneath it. */
export function matchesPaths(written: readonly string[], path: string): boolean {
  const globs = written.map((glob) => glob.replace(/^\.?\//, "").replace(/\/$/, ""));
  return matchesAny([...globs, ...globs.map((glob) => `${glob}/**`)], path);
}
