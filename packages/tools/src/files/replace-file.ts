import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, messageOf, ToolError } from "@rein/core";
import { realPath } from "@rein/settings";
import { hasOwnAttributes } from "./attributes.ts";
import { writeDraft } from "./draft.ts";

/** A new file cannot stand in: the folder is closed to us, the owner is another's, or the file is a mount point. */
const NEEDS_SAME_FILE = new Set(["EACCES", "EPERM", "EBUSY", "EROFS", "EINVAL"]);

/** Gives a user's file new content, or leaves it as it was. Its links, mode, owner, group and access list survive. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  const target = realPath(path);
  try {
    const stats = lstatSync(target, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) throw new Error("it is a link to a file that does not exist");
    if (!stats) mkdirSync(dirname(target), { recursive: true });
    // A rename would get past a read-only mode.
    else accessSync(target, constants.W_OK);
    if (stats && (stats.nlink > 1 || hasOwnAttributes(target))) overwrite(target, bytes);
    else swapOrOverwrite(target, bytes, stats);
  } catch (error) {
    throw new ToolError(`Cannot write ${path}: ${messageOf(error)}. The file was not changed.`);
  }
}

function swapOrOverwrite(path: string, bytes: Uint8Array, stats: Stats | undefined): void {
  try {
    swap(path, bytes, stats);
  } catch (error) {
    if (!stats || !NEEDS_SAME_FILE.has(errorCode(error) ?? "")) throw error;
    overwrite(path, bytes);
  }
}

function swap(path: string, bytes: Uint8Array, stats: Stats | undefined): void {
  const temporary = join(dirname(path), `.rein-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeDraft(temporary, stats ? 0o600 : 0o666, (descriptor) => {
      writeFileSync(descriptor, bytes);
      if (stats) {
        fchownSync(descriptor, stats.uid, stats.gid);
        fchmodSync(descriptor, stats.mode & 0o7777);
      }
      fsyncSync(descriptor);
    });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Claims any extra space first, so that a full disk shows before an old byte is touched. */
function overwrite(path: string, bytes: Uint8Array): void {
  const descriptor = openSync(path, "r+");
  const writeRange = (source: Uint8Array, from: number, to: number): void => {
    for (let at = from; at < to; ) at += writeSync(descriptor, source, at, to - at, at);
  };
  try {
    const old = readFileSync(descriptor);
    try {
      writeRange(bytes, old.length, bytes.length);
      writeRange(bytes, 0, Math.min(old.length, bytes.length));
      ftruncateSync(descriptor, bytes.length);
      fsyncSync(descriptor);
    } catch (error) {
      ftruncateSync(descriptor, old.length);
      writeRange(old, 0, old.length);
      throw error;
    }
  } finally {
    closeSync(descriptor);
  }
}
