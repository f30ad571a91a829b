// The build appends the executable's own SHA-256 to it. That shows damage and careless patching, not a forgery.
import { rmSync, writeFileSync } from "node:fs";

const LABEL = "\nrein-sha256:";
const SEAL_LENGTH = LABEL.length + 64;

export async function sha256(file: Blob): Promise<string> {
  const hash = new Bun.CryptoHasher("sha256");
  for await (const chunk of file.stream()) hash.update(chunk);
  return hash.digest("hex");
}

/** A new file in one write: the kernel caches the compiler's patchwork in small pages, which are slow to map. */
export async function seal(path: string): Promise<void> {
  const file = Bun.file(path);
  const sealed = Buffer.concat([await file.bytes(), Buffer.from(LABEL + (await sha256(file)))]);
  rmSync(path);
  writeFileSync(path, sealed, { mode: 0o755 });
}

/** Whether the executable is as it was built. */
export async function isIntact(path: string): Promise<boolean> {
  const file = Bun.file(path);
  const end = Math.max(0, file.size - SEAL_LENGTH);
  return (await file.slice(end).text()) === LABEL + (await sha256(file.slice(0, end)));
}
