// `exec -a rg rein` has a few milliseconds to spend, so this file reads REIN_HOME itself and not through the settings.
import { dlopen } from "bun:ffi";
import { accessSync, constants, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { DIGEST, EMBEDDED, type SearchProgram } from "./embedded.ts";

/** The program's copy in the user's cache, extracted if need be. Undefined where no copy can be written and run. */
export function cachedProgram(name: SearchProgram): string | undefined {
  const { REIN_HOME, HOME } = process.env;
  const home = REIN_HOME || (HOME && `${HOME}/.rein`);
  // A relative path would run whatever the current project keeps there.
  if (!home?.startsWith("/")) return undefined;
  const directory = `${home}/cache/search-${DIGEST}`;
  const path = `${directory}/${name}`;
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    const intact = stats && stats.uid === process.geteuid?.() && stats.size === statSync(EMBEDDED[name]).size;
    if (!intact) {
      // Never create a missing home directory, nor leave root's files in the home of someone who ran sudo.
      const existing = statSync(home, { throwIfNoEntry: false }) ?? statSync(home.replace(/[^/]+\/*$/, ""));
      if (existing.uid !== process.geteuid?.()) return undefined;
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      extract(name, path);
    }
    accessSync(path, constants.X_OK);
    return path;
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
  const descriptor = libc.memfd_create(Buffer.from(`${name}\0`), MFD_CLOEXEC);
  writeFileSync(descriptor, readFileSync(EMBEDDED[name]));
  return descriptor;
}
