// Holds the direction of imports between packages, and that each package declares what it imports.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./build/paths.ts";
import { importProblems } from "./imports/rules.ts";

const problems: string[] = [];
for (const path of new Bun.Glob("packages/*/src/**/*.ts").scanSync(ROOT)) {
  if (/\.(test|d)\.ts$/.test(path)) continue;
  const manifest = JSON.parse(readFileSync(join(ROOT, ...path.split("/", 2), "package.json"), "utf8"));
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  problems.push(...importProblems({ path, text: readFileSync(join(ROOT, path), "utf8"), declared }));
}
if (problems.length > 0) {
  console.error(problems.sort().join("\n"));
  process.exit(1);
}
