import { existsSync, readdirSync } from "node:fs";

const HAS_WILDCARD = /^(?:[^\\*?[]|\\.)*[*?[]/s;

/**
 * The paths that a shell could expand `pattern` to, in Bun.Glob's syntax. `**` gets both of its readings, since a
 * user's shell may have `globstar` on. Undefined once more than `maxEntries` names were looked at.
 */
export function expandGlob(pattern: string, directory: string, maxEntries: number): string[] | undefined {
  let budget = maxEntries;
  const absolute = (path: string): string => (path.startsWith("/") ? path : `${directory}/${path}`);
  const list = (prefix: string, dots: boolean): { name: string; isDirectory(): boolean }[] => {
    try {
      const entries = budget < 0 ? [] : readdirSync(absolute(prefix), { withFileTypes: true });
      budget -= entries.length;
      return entries.filter(({ name }) => dots || !name.startsWith("."));
    } catch {
      return [];
    }
  };
  const beneath = (prefix: string): string[] =>
    list(prefix, false).flatMap((entry) => [
      prefix + entry.name,
      ...(entry.isDirectory() ? beneath(`${prefix}${entry.name}/`) : []),
    ]);

  let prefixes = [""];
  const segments = pattern.split("/");
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? "/" : "";
    const glob = new Bun.Glob(segment);
    // Without a UTF-8 locale, `?` stands for one byte.
    const matches = (name: string): boolean => glob.match(name) || glob.match(Buffer.from(name).toString("latin1"));
    prefixes = prefixes.flatMap((prefix) => {
      if (!HAS_WILDCARD.test(segment)) return prefix + segment.replace(/\\(.)/gs, "$1") + slash;
      if (segment === "**") return [...(slash ? [prefix] : []), ...beneath(prefix).map((path) => path + slash)];
      const entries = list(prefix, segment.startsWith("."));
      return entries.filter(({ name }) => matches(name)).map(({ name }) => prefix + name + slash);
    });
  }
  return budget < 0 ? undefined : prefixes.filter((path) => path !== "" && existsSync(absolute(path))).sort();
}
