import {
  closeSync,
  type Dirent,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode, messageOf, UserError } from "@rein/core";

const DEFAULT_MAX_BYTES = 4 * 1024 * 1024;

/** What `path` leads to, or undefined when nothing is there. */
export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}. Check its permissions and links.`);
  }
}

/** What is in a folder. Nothing, if it cannot be read. */
export function readableEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A UTF-8 file's text without its byte order mark, or undefined when it is missing. */
export function readTextFile(path: string, maxBytes: number = DEFAULT_MAX_BYTES): string | undefined {
  const stats = statIfPresent(path);
  return stats && readText(path, stats, maxBytes);
}

function readText(path: string, stats: Stats, maxBytes: number): string {
  // Reading a link to a pipe or device would never end.
  if (!stats.isFile()) throw new UserError(`${path} is not a regular file. Replace or remove it.`);
  if (stats.size > maxBytes) {
    throw new UserError(`${path} has ${stats.size} bytes, over the limit of ${maxBytes}. Make it smaller.`);
  }
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}. Check its permissions.`);
  }
}

/** Differs whenever the file's content may have changed. */
export function changeStamp(stats: Stats): string;
export function changeStamp(stats: Stats | undefined): string | undefined;
export function changeStamp(stats: Stats | undefined): string | undefined {
  return stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
}

/** Reads each file once for as long as it stays unchanged. */
export class TextCache {
  readonly #files = new Map<string, { stamp: string | undefined; text: string }>();

  /** Undefined unless `path` leads to a regular file. */
  read(path: string, maxBytes: number = DEFAULT_MAX_BYTES): string | undefined {
    const stats = statIfPresent(path);
    if (!stats?.isFile()) return undefined;
    const stamp = changeStamp(stats);
    const known = this.#files.get(path);
    if (known?.stamp === stamp && stats.size <= maxBytes) return known?.text;
    const text = readText(path, stats, maxBytes);
    this.#files.set(path, { stamp, text });
    return text;
  }
}

export function ensurePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** The file that a write to `path` should replace, even when a link's target does not exist yet. */
export function linkTarget(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (errorCode(error) !== "ENOENT")
      throw new UserError(`Cannot reach ${path}: ${messageOf(error)}. Check its folder and links.`);
  }
  const folder = linkTarget(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? linkTarget(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/**
 * Replaces a file so that readers see all of the old content or all of the new. Follows symlinks and keeps the
 * file's mode. A new file gets `mode`, and missing directories are made private.
 */
export function writeAtomic(path: string, data: string | Uint8Array, { mode = 0o600 }: { mode?: number } = {}): void {
  const target = linkTarget(path);
  const temporary = `${target}.${process.pid}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    ensurePrivateDirectory(dirname(target));
    const descriptor = openSync(temporary, "wx", 0o600);
    try {
      writeFileSync(descriptor, data);
      fchmodSync(descriptor, (statIfPresent(target)?.mode ?? mode) & 0o7777);
      fsyncSync(descriptor);
      renameSync(temporary, target);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}. Check its permissions and the free disk space.`);
  }
}
