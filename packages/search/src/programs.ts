// The embedded search programs, for rein's own child processes.
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { EMBEDDED, type SearchProgram } from "./embedded.ts";
import { cachedProgram, programInMemory } from "./extract.ts";

export type { SearchProgram };

const PROGRAMS: SearchProgram[] = ["rg", "bfs", "ugrep"];
const inMemory: Partial<Record<SearchProgram, string>> = {};
let links: string | undefined;

/** A path that runs the program. The cache is checked on each call, so deleting it in mid-session does no harm. */
export function searchProgramPath(name: SearchProgram): string {
  const cached = inMemory[name] ?? cachedProgram(name);
  if (cached) return cached;
  inMemory[name] = `/proc/${process.pid}/fd/${programInMemory(name)}`;
  return inMemory[name];
}

/** A private directory that holds `rg`, `bfs` and `ugrep` and nothing else, to put on a PATH. */
export function searchBinDirectory(): string {
  if (links) return links;
  const [first, ...others] = PROGRAMS.map(cachedProgram);
  if (first && others.every(Boolean)) return dirname(first);
  links = temporaryLinks();
  return links;
}

/** Links to rein itself, which becomes the program it is called as. They work on a noexec mount and in a sandbox. */
function temporaryLinks(): string {
  const directory = mkdtempSync(join(tmpdir(), "rein-search-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  for (const name of PROGRAMS) {
    symlinkSync(Bun.isStandaloneExecutable ? process.execPath : EMBEDDED[name], join(directory, name));
  }
  return directory;
}
