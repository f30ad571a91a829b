// Loading node:fs would cost a third of what becoming a search program costs, so the usual path calls libc directly.
import { dlopen } from "bun:ffi";

export const libc = dlopen("libc.so.6", {
  execv: { args: ["ptr", "ptr"], returns: "i32" },
  fcntl: { args: ["i32", "i32", "i32"], returns: "i32" },
  open: { args: ["ptr", "i32"], returns: "i32" },
  perror: { args: ["ptr"], returns: "void" },
  read: { args: ["i32", "ptr", "usize"], returns: "i32" },
  readlink: { args: ["ptr", "ptr", "usize"], returns: "i32" },
  signal: { args: ["i32", "usize"], returns: "void" },
  syscall: { args: ["i64", "ptr", "ptr"], returns: "i32" },
}).symbols;

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}

// x86-64's. glibc exports no `stat` function before 2.33.
const SYS_STAT = 4;
const STAT = { bytes: 144, uid: 28, size: 48 };

export function stat(path: string): { uid: number; size: number } | undefined {
  const result = Buffer.alloc(STAT.bytes);
  if (libc.syscall(SYS_STAT, cString(path), result) !== 0) return undefined;
  return { uid: result.readUInt32LE(STAT.uid), size: result.readUInt32LE(STAT.size) };
}
