// Bun's own child pipes are sockets, on which `> /dev/stderr` fails, and each costs a stream's worth of garbage.
import { dlopen } from "bun:ffi";
import { ToolError } from "@rein/core";

const O_CLOEXEC = 0o2000000;
const O_NONBLOCK = 0o4000;
const F_SETFL = 4;
const F_ADD_SEALS = 1033;
const ALL_SEALS = 0b1111;
const MFD_CLOEXEC = 1;
const MFD_ALLOW_SEALING = 2;

const libc = dlopen("libc.so.6", {
  pipe2: { args: ["ptr", "i32"], returns: "i32" },
  fcntl: { args: ["i32", "i32", "i32"], returns: "i32" },
  read: { args: ["i32", "ptr", "u32"], returns: "i32" },
  memfd_create: { args: ["ptr", "u32"], returns: "i32" },
}).symbols;

const ends = Buffer.alloc(8);
const memoryFileName = Buffer.from("rein-shell\0");

function checked(result: number): number {
  if (result < 0) throw new ToolError("Cannot start a shell: too many files are open. Stop some background tasks.");
  return result;
}

export function openPipe(): { reader: number; writer: number } {
  checked(libc.pipe2(ends, O_CLOEXEC));
  return { reader: ends.readInt32LE(0), writer: ends.readInt32LE(4) };
}

/** A file with no name, which never touches the disk. */
export function openMemoryFile(): number {
  return checked(libc.memfd_create(memoryFileName, MFD_CLOEXEC | MFD_ALLOW_SEALING));
}

/** Makes a memory file read-only for good, whoever opens it. */
export function seal(descriptor: number): void {
  libc.fcntl(descriptor, F_ADD_SEALS, ALL_SEALS);
}

export function stopBlocking(descriptor: number): void {
  libc.fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

/** The number of bytes read: 0 at the end, and -1 when there are none yet. */
export function readAvailable(descriptor: number, buffer: Buffer): number {
  return libc.read(descriptor, buffer, buffer.length);
}
