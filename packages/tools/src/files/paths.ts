import { existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { errorCode, messageOf, type Session, ToolError } from "@rein/core";
import { expandHome, isInside } from "@rein/settings";
import type { FileServices } from "./services.ts";

export function absolutePath(path: string, session: Session, config: FileServices["config"]): string {
  return asSpelledOnDisk(resolve(session.cwd, expandHome(path, config.paths.home)));
}

/** Names from a Mac hold split accents and narrow spaces, which a model cannot see and so does not repeat. */
function asSpelledOnDisk(path: string): string {
  if (!/[^!-~]/.test(path) || existsSync(path)) return path;
  const folder = asSpelledOnDisk(dirname(path));
  const name = basename(path);
  const look = (spelling: string): string => spelling.normalize().replace(/[\u00a0\u202f]/g, " ");
  try {
    const alike = readdirSync(folder).filter((entry) => look(entry) === look(name));
    return join(folder, (alike.length === 1 && alike[0]) || name);
  } catch {
    return join(folder, name);
  }
}

/** Relative where that is unambiguous and shorter. */
export function shortPath(path: string, session: Session): string {
  return isInside(path, session.cwd) ? relative(session.cwd, path) || "." : path;
}

/** Undefined when nothing is there. Anything but a regular file is refused unopened: a pipe would never end. */
export function statRegularFile(path: string): Stats | undefined {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) !== "ENOTDIR") throw new ToolError(`Cannot reach ${path}: ${messageOf(error)}`);
  }
  if (!stats || stats.isFile()) return stats;
  if (stats.isDirectory()) throw new ToolError(`${path} is a directory. List it with Glob or ls.`);
  throw new ToolError(`${path} is a pipe, socket or device, not a regular file.`);
}

export function missingFile(path: string, session: Session): ToolError {
  return new ToolError(`${path} does not exist. The working directory is ${session.cwd}; Glob finds files by name.`);
}
