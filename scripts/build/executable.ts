import { mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { seal } from "../../packages/settings/src/seal.ts";
import { COMPILE_FLAGS } from "./flags.ts";
import { fingerprint, isFresh, recordBuild } from "./freshness.ts";
import { generateSearchPrograms, writeGenerated } from "./generated.ts";
import { nativePrograms } from "./native.ts";
import { noticesText } from "./notices.ts";
import { EXECUTABLE, ROOT } from "./paths.ts";
import { run } from "./run.ts";
import { runtimeExecutable } from "./runtime.ts";

const ENTRY = "packages/shell/src/main.ts";

/** Writes dist/rein unless it is up to date, and says whether it did. Running copies keep their old file. */
export async function buildExecutable(): Promise<boolean> {
  if (isFresh()) return false;
  await generateSearchPrograms();
  mkdirSync(dirname(EXECUTABLE), { recursive: true });
  const staging = mkdtempSync(join(dirname(EXECUTABLE), ".build-"));
  try {
    const bundled = await bundledFiles(staging);
    writeGenerated("notices.txt", Buffer.from(noticesText(bundled, await nativePrograms())));
    const inputs = fingerprint(bundled);
    await compile(COMPILE_FLAGS, `${staging}/rein`);
    await seal(`${staging}/rein`);
    renameSync(`${staging}/rein`, EXECUTABLE);
    recordBuild(inputs, bundled);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return true;
}

/** The notices list what is bundled and are bundled themselves, so a quick first pass leaves them out. */
async function bundledFiles(staging: string): Promise<string[]> {
  const metafile = `${staging}/meta.json`;
  await bundle([
    "--target=bun",
    "--splitting",
    "--external=*/notices.txt",
    `--outdir=${staging}/draft`,
    `--metafile=${metafile}`,
  ]);
  return Object.keys((await Bun.file(metafile).json()).inputs);
}

export function compile(flags: string[], executable: string): Promise<void> {
  return bundle([...flags, `--compile-executable-path=${runtimeExecutable()}`, `--outfile=${executable}`]);
}

async function bundle(flags: string[]): Promise<void> {
  await run([process.execPath, "build", ...flags, ENTRY], ROOT);
}
