// A checkpoint is one change to one file. The transcript lists them, and the changed lines lie beside it, because they
// may hold secrets. Content is handled as latin1, a character for each byte.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mainOf, messageOf, type Session, UserError } from "@rein/core";
import { ensurePrivateDirectory } from "@rein/settings";
import type { Checkpoint } from "./rewind.ts";
import { spliceBetween } from "./splice.ts";

export const STATE_KEY = "checkpoint";

/** Records a change that is about to be made. A subagent's goes to the main conversation, whose prompts count. */
export function keepCheckpoint(
  session: Session,
  path: string,
  before: Buffer | undefined,
  after: Buffer | undefined,
): void {
  const main = mainOf(session);
  const [old, updated] = [before?.toString("latin1"), after?.toString("latin1")];
  const directory = join(main.transcript.directory, "checkpoints");
  const splice = join(directory, `${crypto.randomUUID()}.json.gz`);
  try {
    ensurePrivateDirectory(directory);
    // Undoing a creation needs no content.
    const lines = old === undefined ? spliceBetween("", "") : spliceBetween(old, updated ?? "");
    writeFileSync(splice, Bun.gzipSync(JSON.stringify(lines), { level: 1 }), { mode: 0o600 });
  } catch (error) {
    throw new UserError(
      `${path} was not changed, as its checkpoint cannot be saved: ${messageOf(error)}. Check the free disk space.`,
    );
  }
  const value: Checkpoint = { version: 1, path, before: hashOf(old), after: hashOf(updated), splice };
  main.record({ type: "state", key: STATE_KEY, value });
}

export function hashOf(content: string | undefined): string | null {
  return content === undefined ? null : Bun.hash(Buffer.from(content, "latin1")).toString(36);
}
