import { closeSync, fstatSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "@rein/core";
import { ensurePrivateDirectory, linkTarget, statIfPresent } from "./files.ts";

const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;
const WAIT_MS = 60_000;

let flock: ((descriptor: number, operation: number) => number) | undefined;

/** Runs `action` while no other holder of `path`'s lock does. The kernel frees the lock of a killed process. */
export async function withFileLock<T>(path: string, action: () => T | Promise<T>): Promise<T> {
  const lockPath = `${linkTarget(path)}.lock`;
  const descriptor = await acquire(lockPath);
  try {
    return await action();
  } finally {
    rmSync(lockPath, { force: true });
    closeSync(descriptor);
  }
}

async function acquire(lockPath: string): Promise<number> {
  const { dlopen } = await import("bun:ffi");
  flock ??= dlopen("libc.so.6", { flock: { args: ["i32", "i32"], returns: "i32" } }).symbols.flock;
  const deadline = Date.now() + WAIT_MS;
  while (Date.now() < deadline) {
    const descriptor = openLockFile(lockPath);
    const locked = flock(descriptor, EXCLUSIVE_WITHOUT_WAITING) === 0;
    // The last holder removes the file, so a lock on a file that is no longer there excludes nobody.
    if (locked && fstatSync(descriptor).ino === statIfPresent(lockPath)?.ino) return descriptor;
    closeSync(descriptor);
    await Bun.sleep(2 + Math.random() * 10);
  }
  throw new UserError(`Another process has held ${lockPath} for a minute. Try again when it has finished.`);
}

function openLockFile(lockPath: string): number {
  try {
    ensurePrivateDirectory(dirname(lockPath));
    return openSync(lockPath, "a", 0o600);
  } catch (error) {
    throw new UserError(
      `Cannot write ${lockPath}: ${messageOf(error)}. Check its folder's permissions and free space.`,
    );
  }
}
