import { type Dirent, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { readableEntries } from "./files.ts";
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
  const follow = (link: string, outer: Boundary | undefined): string[] => {
    if (!existsSync(link)) return [];
    const target = realPath(link);
    const inner = cross(outer, link, target);
    if (inner === false) return [];
    if (statSync(target).isDirectory()) return visit(link, target, inner);
    if (!link.endsWith(".md")) return [];
    // `notes.md -> .env` would hand the model a file of the user's that the project does not ship.
    const disguised = inner && !/\.(md\w?|markdown)$/i.test(target);
    return !disguised || inner.mayLeave(gatedItem("link to a file that is not Markdown", link, target)) ? [link] : [];
  };
  const visit = (folder: string, target: string, inner: Boundary | undefined): string[] => {
    if (visited.has(target)) return [];
    visited.add(target);
    const entries = entriesOf(folder);
    const names = [...entries.keys()].sort();
    return (folder === root ? names : choose(folder, names)).flatMap((name) => {
      const path = join(folder, name);
      if (entries.get(name)?.isDirectory()) return visit(path, join(target, name), inner);
      if (entries.get(name)?.isFile()) return name.endsWith(".md") ? [path] : [];
      return follow(path, inner);
    });
  };
  return follow(root, boundary);
}

function entriesOf(folder: string): Map<string, Dirent> {
  return new Map(readableEntries(folder).map((entry) => [entry.name, entry]));
}
