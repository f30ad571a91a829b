import { readFileSync, rmSync } from "node:fs";
import { messageOf, type Session } from "@rein/core";
import type { Restoration } from "@rein/sessions/checkpoints";
import { statIfPresent } from "@rein/settings";
import type { FileServices } from "@rein/tools/files/services";
import type { Feature } from "../feature.ts";
import type { Runtime } from "../runtime.ts";

export interface RewindResult {
  filesChanged: string[];
  /** Lines that the rewind adds and removes. */
  insertions: number;
  deletions: number;
  /** Files left as they are. */
  skipped: { path: string; reason: string }[];
}

export interface CheckpointsFeature extends Feature, Pick<FileServices, "beforeWrite"> {
  /** Takes back the file tools' changes since a prompt. To rewind the conversation too, do that afterwards. */
  rewindFiles(session: Session, promptUuid: string, options?: { dryRun?: boolean }): Promise<RewindResult>;
}

export function checkpointsFeature(runtime: Runtime): CheckpointsFeature {
  const justWritten = new WeakMap<Session, { path: string; bytes: Buffer }>();

  async function keep(session: Session, path: string, before?: Buffer, after?: Buffer): Promise<void> {
    const { keepCheckpoint } = await import("@rein/sessions/checkpoints");
    keepCheckpoint(session, path, before, after);
  }

  /** A rewind is a change like any other, so a later one can start from it. */
  async function restore(session: Session, { path, current, restored }: Restoration): Promise<void> {
    const { replaceFile } = await import("@rein/tools/files/replace-file");
    await keep(session, path, current, restored);
    if (restored) replaceFile(path, restored);
    else rmSync(path);
  }

  return {
    beforeWrite(session, path, before, after) {
      if (runtime.hooks.listensTo("PostToolUse")) justWritten.set(session, { path, bytes: after });
      return keep(session, path, before, after);
    },

    beforeTool: (_call, session) => void justWritten.delete(session),

    // What a formatter hook makes of an edit belongs to that edit, and is no change of the user's.
    afterTool(_call, _output, session) {
      const written = justWritten.get(session);
      if (!written || !statIfPresent(written.path)?.isFile()) return;
      const formatted = readFileSync(written.path);
      return formatted.equals(written.bytes) ? undefined : keep(session, written.path, written.bytes, formatted);
    },

    async rewindFiles(session, promptUuid, { dryRun = false } = {}) {
      const { planRewind } = await import("@rein/sessions/checkpoints");
      const { hunksBetween } = await import("@rein/tools/files/hunks");
      const { restorations, skipped } = planRewind(session.transcript, promptUuid);
      const result: RewindResult = { filesChanged: [], insertions: 0, deletions: 0, skipped };
      for (const restoration of restorations) {
        const { path, current = "", restored = "" } = restoration;
        try {
          if (!dryRun) await restore(session, restoration);
        } catch (error) {
          skipped.push({ path, reason: messageOf(error) });
          continue;
        }
        const lines = hunksBetween(current.toString(), restored.toString(), runtime.config.limits).flatMap(
          (hunk) => hunk.lines,
        );
        result.filesChanged.push(path);
        result.insertions += lines.filter((line) => line.startsWith("+")).length;
        result.deletions += lines.filter((line) => line.startsWith("-")).length;
      }
      return result;
    },
  };
}
