import { dlopen } from "bun:ffi";

const libc = dlopen("libc.so.6", { listxattr: { args: ["ptr", "ptr", "usize"], returns: "i32" } }).symbols;

/** The kernel's limit on a file's list of names. */
const LIST_BYTES = 64 * 1024;

/** Whether a file has an access list or other extended attributes that a new file would not get by itself. */
export function hasOwnAttributes(path: string): boolean {
  const list = Buffer.allocUnsafe(LIST_BYTES);
  const length = libc.listxattr(Buffer.from(`${path}\0`), list, list.length);
  const names = list.toString("latin1", 0, Math.max(0, length)).split("\0");
  return names.some((name) => name.startsWith("user.") || name.startsWith("system."));
}
