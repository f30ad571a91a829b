import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHARED_CACHE } from "./paths.ts";

/**
 * People set these for their own Bun projects, and a compiled program obeys them too: it would turn into Bun, preload
 * a project's code, open a debugger or log request headers. Bun has no flag against that.
 */
const IGNORED_VARIABLES = ["BUN_BE_BUN", "BUN_OPTIONS", "BUN_INSPECT", "BUN_CONFIG_VERBOSE_FETCH"];

/** A copy of Bun to compile into, in which those names start with `OFF_`. Child processes still inherit the real ones. */
export function runtimeExecutable(): string {
  const path = join(SHARED_CACHE, `bun-${Bun.hash(Bun.revision + IGNORED_VARIABLES.join()).toString(16)}`);
  if (existsSync(path)) return path;
  const runtime = readFileSync(process.execPath);
  for (const name of IGNORED_VARIABLES) {
    for (let at = runtime.indexOf(name); at !== -1; at = runtime.indexOf(name, at)) runtime.write("OFF_", at);
  }
  mkdirSync(SHARED_CACHE, { recursive: true });
  writeFileSync(`${path}.${process.pid}`, runtime, { mode: 0o755 });
  renameSync(`${path}.${process.pid}`, path);
  return path;
}
