// bun.lockb records each tarball's address, so it would tie every install to the registry of whoever ran `bun add`.
// Run this after changing dependencies; `--check` only reports. The format is Bun's own, which is why Bun is pinned.
import { readFileSync, writeFileSync } from "node:fs";

const LOCKFILE = new URL("../bun.lockb", import.meta.url);
const STRING_BUFFER_LABEL = "\n<u8> 1 sizeof, 1 alignof\n";
const ADDRESS = /https?:\/\/[!-~]+?\.tgz/g;

function scrub(lockfile: Buffer): void {
  const label = lockfile.lastIndexOf(STRING_BUFFER_LABEL);
  const start = Number(lockfile.readBigUInt64LE(label - 16));
  const end = Number(lockfile.readBigUInt64LE(label - 8));
  const tables = lockfile.subarray(0, start);
  for (const { 0: address, index } of lockfile.toString("latin1", start, end).matchAll(ADDRESS)) {
    const pointer = Buffer.alloc(8);
    pointer.writeUInt32LE(index, 0);
    pointer.writeUInt32LE(address.length + 0x8000_0000, 4);
    for (let at = tables.indexOf(pointer); at !== -1; at = tables.indexOf(pointer, at)) tables.fill(0, at, at + 8);
    lockfile.fill(0, start + index, start + index + address.length);
  }
}

const lockfile = readFileSync(LOCKFILE);
if (!process.argv.includes("--check")) {
  scrub(lockfile);
  writeFileSync(LOCKFILE, lockfile);
}
if (/https?:\/\//.test(lockfile.toString("latin1"))) {
  console.error("bun.lockb holds a download address. Run: scripts/bun scripts/scrub-lockfile.ts");
  process.exit(1);
}
