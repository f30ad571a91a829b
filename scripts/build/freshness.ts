import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXECUTABLE, ROOT, SCRATCH } from "./paths.ts";

const RECORD = join(SCRATCH, "last-build");

/** Files that shape the executable without being bundled into it. */
function recipeFiles(): string[] {
  const patterns = ["{bun.lockb,package.json,LICENSE,tsconfig*.json}", "packages/*/package.json", "scripts/build/**"];
  return patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)]).sort();
}

function fingerprint(bundled: string[]): string {
  const hash = new Bun.CryptoHasher("sha256").update(String(statSync(EXECUTABLE).mtimeMs));
  for (const file of [...recipeFiles(), ...bundled]) {
    const path = resolve(ROOT, file);
    hash.update(file).update(existsSync(path) ? readFileSync(path) : "missing");
  }
  return hash.digest("hex");
}

/** Whether the executable is the one last built here, from files that have not changed since. */
export function isFresh(): boolean {
  if (!existsSync(RECORD) || !existsSync(EXECUTABLE)) return false;
  const [recorded, ...bundled] = readFileSync(RECORD, "utf8").split("\n");
  return recorded === fingerprint(bundled);
}

export function recordBuild(bundled: string[]): void {
  writeFileSync(RECORD, [fingerprint(bundled), ...bundled].join("\n"));
}
