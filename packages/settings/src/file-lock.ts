import { closeSync, fstatSync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { lazy, messageOf, UserError } from "@rein/core";
import { ensurePrivateDirectory, linkTarget, statIfPresent } from "./files.ts";

const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;
const WAIT_MS = 60_000;

const libc = lazy(() => {
  const { dlopen } = require("bun:ffi") as typeof import("bun:ffi");
  return dlopen("libc.so.6", { flock: { args: ["i32", "i32"], returns: "i32" } }).symbols;
});

/** Locks an open file until it is closed. False if another holder has it. */
export function tryLock(descriptor: number): boolean {
  return libc().flock(descriptor, EXCLUSIVE_WITHOUT_WAITING) === 0;
}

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
  const deadline = Date.now() + WAIT_MS;
  while (Date.now() < deadline) {
    const descriptor = openLockFile(lockPath);
    // The last holder removes the file, so a lock on a file that is no longer there excludes nobody.
    if (tryLock(descriptor) && fstatSync(descriptor).ino === statIfPresent(lockPath)?.ino) return descriptor;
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
