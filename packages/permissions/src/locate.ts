import { lstatSync, readlinkSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;

/** The names of one file: as it was asked for, and where it really is. */
export interface Location {
  requested: string;
  /** Undefined when links loop or the path is too long. */
  real: string | undefined;
  /** Those two, and each link passed on the way. */
  names: string[];
}

/** Resolves an absolute path as the kernel would: `..` after a link, and a link to a file that is not there yet. */
export function locate(path: string, readLink: typeof linkText = linkText): Location {
  const requested = resolve(path);
  const names = new Set([requested]);
  const pending = path.split("/").reverse();
  let current = "/";
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    const next = name === ".." ? dirname(current) : join(current, name);
    // Past this length a path cannot be examined.
    if (next.length > MAX_PATH_LENGTH) return { requested, real: undefined, names: [...names] };
    const target = readLink(next);
    if (target === undefined) {
      current = next;
      continue;
    }
    if (++links > MAX_LINKS) return { requested, real: undefined, names: [...names] };
    if (!pending.includes("..")) names.add(resolve(next, ...pending.toReversed()));
    if (target.startsWith("/")) current = "/";
    pending.push(...target.split("/").reverse());
  }
  return { requested, real: current, names: [...names.add(current)] };
}

/** The names of many paths at one moment: each directory is resolved once. */
export function cachingNames(): (path: string) => string[] {
  const folders = new Map<string, string[]>();
  return (path) => {
    if (linkText(path) !== undefined) return locate(path).names;
    const slash = path.lastIndexOf("/");
    const folder = path.slice(0, slash);
    const names = folders.get(folder) ?? locate(`${folder}/`).names.map((name) => (name === "/" ? "" : name));
    folders.set(folder, names);
    return names.map((name) => name + path.slice(slash));
  };
}

export function isDirectory(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

export function linkText(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined; // What cannot be examined cannot be opened either.
  }
}
