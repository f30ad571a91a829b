import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath } from "./paths.ts";
import { type GatedItem, gatedItem, OUTSIDE_FILE } from "./trust/items.ts";

/** A folder that links and imports leave only with the user's approval. */
export interface Boundary {
  root: string;
  mayLeave(item: GatedItem): boolean;
}

/**
 * Follows `referrer` to the real path `target`, and gives the boundary that holds there. An approved target
 * outside is the user's own, so none does. `false` is a refusal.
 */
export function cross(boundary: Boundary | undefined, referrer: string, target: string): Boundary | undefined | false {
  if (!boundary || isInside(target, boundary.root)) return boundary;
  return boundary.mayLeave(gatedItem(OUTSIDE_FILE, referrer, target)) ? undefined : false;
}

/** The Markdown files beneath `root`, in a fixed order, following links. `choose` narrows a subfolder's entries. */
export function findMarkdown(
  root: string,
  boundary?: Boundary,
  choose: (folder: string, names: string[]) => string[] = (_folder, names) => names,
): string[] {
  const visited = new Set<string>();
  const visit = (path: string, outer: Boundary | undefined): string[] => {
    if (!existsSync(path)) return [];
    const target = realPath(path);
    const inner = cross(outer, path, target);
    if (inner === false) return [];
    if (!statSync(path).isDirectory()) return path.endsWith(".md") ? [path] : [];
    if (visited.has(target)) return [];
    visited.add(target);
    return (path === root ? entries(path) : choose(path, entries(path))).flatMap((name) =>
      visit(join(path, name), inner),
    );
  };
  return visit(root, boundary);
}

function entries(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() || entry.name.endsWith(".md"))
      .map((entry) => entry.name)
      .sort();
  } catch {
    return [];
  }
}
