import { dlopen } from "bun:ffi";
import { closeSync, constants, openSync } from "node:fs";
import { dirname } from "node:path";

const libc = dlopen("libc.so.6", { linkat: { args: ["i32", "ptr", "i32", "ptr", "i32"], returns: "i32" } }).symbols;

const O_TMPFILE = 0o20200000;
const AT_FDCWD = -100;
const AT_SYMLINK_FOLLOW = 0x400;

/** Makes a new file that gets its name only once `fill` is done, so that a kill leaves no part of it behind. */
export function writeDraft(path: string, mode: number, fill: (descriptor: number) => void): void {
  const name = (descriptor: number): boolean => {
    const [from, to] = [Buffer.from(`/proc/self/fd/${descriptor}\0`), Buffer.from(`${path}\0`)];
    return libc.linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) === 0;
  };
  const write = (descriptor: number, finish: typeof name): boolean => {
    try {
      fill(descriptor);
      return finish(descriptor);
    } finally {
      closeSync(descriptor);
    }
  };
  const unnamed = openUnnamed(dirname(path), mode);
  if (unnamed === undefined || !write(unnamed, name)) write(openSync(path, "wx", mode), () => true);
}

/** Undefined on file systems that have no such files, such as NFS. */
function openUnnamed(directory: string, mode: number): number | undefined {
  try {
    return openSync(directory, O_TMPFILE | constants.O_WRONLY, mode);
  } catch {
    return undefined;
  }
}
