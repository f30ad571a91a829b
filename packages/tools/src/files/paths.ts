import { type Stats, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { errorCode, messageOf, type Session, ToolError } from "@rein/core";
import { expandHome, isInside } from "@rein/settings";
import type { FileServices } from "./services.ts";

export function absolutePath(path: string, session: Session, config: FileServices["config"]): string {
  return resolve(session.cwd, expandHome(path, config.paths.home));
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
