import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { nativePrograms } from "./native.ts";
import { GENERATED } from "./paths.ts";

/** Replaces the file in one step, and only if it differs: tests may be running it. */
export function writeGenerated(name: string, content: Buffer, mode = 0o644): void {
  const path = join(GENERATED, name);
  if (existsSync(path) && readFileSync(path).equals(content)) return;
  mkdirSync(GENERATED, { recursive: true });
  writeFileSync(`${path}.${process.pid}`, content, { mode });
  renameSync(`${path}.${process.pid}`, path);
}

/** Puts rg, bfs and ugrep where packages/search imports them, with the hash that names their cache directory. */
export async function generateSearchPrograms(): Promise<void> {
  const native = await nativePrograms();
  const hash = new Bun.CryptoHasher("sha256");
  for (const [name, path] of Object.entries({ rg: rgPath, bfs: join(native, "bfs"), ugrep: join(native, "ugrep") })) {
    const program = readFileSync(path);
    hash.update(program);
    writeGenerated(`${name}.bin`, program, 0o755);
  }
  writeGenerated("digest.txt", Buffer.from(hash.digest("hex").slice(0, 16)));
}
