import { dlopen } from "bun:ffi";
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { cacheEntry } from "./cache.ts";
import { EMBEDDED, type SearchProgram } from "./embedded.ts";
import { cString } from "./libc.ts";

/** The program's copy in the user's cache, extracted if need be. Undefined where no copy can be written and run. */
export function cachedProgram(name: SearchProgram): string | undefined {
  const entry = cacheEntry(name);
  if (!entry) return undefined;
  try {
    if (!entry.intact) {
      // Never create a missing home directory, nor leave root's files in the home of someone who ran sudo.
      const existing = statSync(entry.home, { throwIfNoEntry: false }) ?? statSync(dirname(entry.home));
      if (existing.uid !== process.geteuid?.()) return undefined;
      mkdirSync(dirname(entry.path), { recursive: true, mode: 0o700 });
      extract(name, entry.path);
    }
    accessSync(entry.path, constants.X_OK);
    return entry.path;
  } catch {
    return undefined; // Read-only, full or mounted noexec: callers have another way.
  }
}

function extract(name: SearchProgram, path: string): void {
  const partial = `${path}.${process.pid}`;
  try {
    writeFileSync(partial, readFileSync(EMBEDDED[name]), { mode: 0o700, flag: "wx" });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

const MFD_CLOEXEC = 1;

/** Copies the program into an anonymous file, which lasts as long as this process, and returns its descriptor. */
export function programInMemory(name: SearchProgram): number {
  const libc = dlopen("libc.so.6", { memfd_create: { args: ["ptr", "u32"], returns: "i32" } }).symbols;
  const descriptor = libc.memfd_create(cString(name), MFD_CLOEXEC);
  writeFileSync(descriptor, readFileSync(EMBEDDED[name]));
  return descriptor;
}
