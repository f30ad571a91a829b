import { readFileSync, statSync } from "node:fs";
import type { Session } from "@rein/core";
import { changeStamp, realPath } from "@rein/settings";
import { nameOfBytes, recordSighting } from "./ledger.ts";
import { absolutePath } from "./paths.ts";
import type { FileServices } from "./services.ts";

/** Counts `cat FILE` as a read, where what it printed is the whole file. */
export function noteShellRead(
  command: string,
  stdout: string,
  session: Session,
  { config, secrets }: FileServices,
): void {
  const name = /^cat +(["']?)([\w./~@+-]+)\1 *$/.exec(command)?.[2];
  if (!name) return;
  const path = realPath(absolutePath(name, session, config));
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > config.limits.toolResultMaxChars) return;
    const bytes = readFileSync(path);
    if (secrets.mask(bytes.toString()).trim() !== secrets.mask(stdout).trim()) return;
    recordSighting(session, path, { content: nameOfBytes(bytes), stamp: changeStamp(stats), seen: "all" });
  } catch {
    // The command has succeeded, whatever became of the file since.
  }
}
