import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isFresh, recordBuild } from "./freshness.ts";
import { EXECUTABLE, ROOT, SCRATCH } from "./paths.ts";
import { run } from "./run.ts";

const ENTRY = "packages/shell/src/main.ts";

const COMPILE_FLAGS = [
  "--compile",
  "--minify",
  "--bytecode",
  "--format=esm",
  // Without splitting, code behind an import() that is never reached still costs start-up time.
  "--splitting",
  // A project's .env and bunfig.toml must not reach into rein: the latter could run code.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Writes dist/rein unless it is up to date, and says whether it did. Running copies keep their old file. */
export async function buildExecutable(): Promise<boolean> {
  if (isFresh()) return false;
  mkdirSync(SCRATCH, { recursive: true });
  mkdirSync(dirname(EXECUTABLE), { recursive: true });
  const staging = mkdtempSync(join(dirname(EXECUTABLE), ".build-"));
  try {
    const output = join(staging, "rein");
    const metafile = join(staging, "meta.json");
    await run(
      [process.execPath, "build", ...COMPILE_FLAGS, `--metafile=${metafile}`, `--outfile=${output}`, ENTRY],
      ROOT,
    );
    renameSync(output, EXECUTABLE);
    recordBuild(Object.keys((await Bun.file(metafile).json()).inputs));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return true;
}
