import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { COMPILE_FLAGS } from "./flags.ts";
import { EXECUTABLE, ROOT, SCRATCH } from "./paths.ts";

const RECORD = join(SCRATCH, "last-build");

/** Files that shape the executable without being bundled into it. */
function recipeFiles(): string[] {
  const patterns = ["{bun.lockb,package.json,LICENSE,tsconfig*.json}", "packages/*/package.json", "scripts/build/**"];
  return patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]).sort();
}

export function fingerprint(bundled: string[]): string {
  const hash = new Bun.CryptoHasher("sha256").update(COMPILE_FLAGS.join());
  for (const file of [...recipeFiles(), ...bundled]) {
    const path = resolve(ROOT, file);
    hash.update(file).update(existsSync(path) ? readFileSync(path) : "missing");
  }
  return hash.digest("hex");
}

function executableStamp(): string {
  return String(statSync(EXECUTABLE, { throwIfNoEntry: false })?.mtimeMs);
}

/** Whether the executable is the one last built here, from files that have not changed since. */
export function isFresh(): boolean {
  if (!existsSync(RECORD)) return false;
  const [stamp, inputs, ...bundled] = readFileSync(RECORD, "utf8").split("\n");
  return stamp === executableStamp() && inputs === fingerprint(bundled);
}

/** `inputs` is the fingerprint from before compiling, so that an edit made meanwhile causes another build. */
export function recordBuild(inputs: string, bundled: string[]): void {
  mkdirSync(SCRATCH, { recursive: true });
  writeFileSync(RECORD, [executableStamp(), inputs, ...bundled].join("\n"));
}
