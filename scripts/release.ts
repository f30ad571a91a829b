// Writes dist/release: the executable, an npm tarball of it, and their SHA-256 sums.
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { description, license, name, version } from "../package.json";
import { sha256 } from "../packages/settings/src/seal.ts";
import { RELEASE_FILE, SUMS_FILE } from "../packages/shell/src/installation/download.ts";
import { buildExecutable } from "./build/executable.ts";
import { EXECUTABLE, ROOT } from "./build/paths.ts";
import { run } from "./build/run.ts";

const release = join(ROOT, "dist", "release");
const staging = join(release, "package");

await buildExecutable();
rmSync(release, { recursive: true, force: true });
mkdirSync(staging, { recursive: true });
copyFileSync(EXECUTABLE, join(release, RELEASE_FILE));

// The command is the executable itself, so an installed rein starts no Node and runs no install script.
const manifest = {
  name,
  version,
  description,
  license,
  bin: { rein: "rein" },
  os: ["linux"],
  cpu: ["x64"],
  libc: ["glibc"],
};
writeFileSync(join(staging, "package.json"), JSON.stringify(manifest, null, 2));
copyFileSync(EXECUTABLE, join(staging, "rein"));
for (const file of ["README.md", "LICENSE"]) copyFileSync(join(ROOT, file), join(staging, file));
await run(["npm", "pack", "--silent", "--pack-destination", release], staging);
rmSync(staging, { recursive: true });

const files = readdirSync(release).sort();
const sums = await Promise.all(files.map(async (file) => `${await sha256(Bun.file(join(release, file)))}  ${file}\n`));
writeFileSync(join(release, SUMS_FILE), sums.join(""));
console.error(`Wrote dist/release: ${[...files, SUMS_FILE].join(", ")}`);
