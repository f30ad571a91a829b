import { readFileSync, rmSync } from "node:fs";
import { messageOf, type Session } from "@rein/core";
import { keepCheckpoint } from "@rein/sessions/checkpoints/keep";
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

  return {
    beforeWrite(session, path, before, after) {
      if (runtime.hooks.listensTo("PostToolUse")) justWritten.set(session, { path, bytes: after });
      keepCheckpoint(session, path, before, after);
    },

    beforeTool: (_call, session) => void justWritten.delete(session),

    // What a formatter hook makes of an edit belongs to that edit, and is no change of the user's.
    afterTool(_call, _output, session) {
      const written = justWritten.get(session);
      if (!written || !statIfPresent(written.path)?.isFile()) return;
      const formatted = readFileSync(written.path);
      if (!formatted.equals(written.bytes)) keepCheckpoint(session, written.path, written.bytes, formatted);
    },

    async rewindFiles(session, promptUuid, { dryRun = false } = {}) {
      const { planRewind } = await import("@rein/sessions/checkpoints/rewind");
      const { replaceFile } = await import("@rein/tools/files/replace-file");
      const { hunksBetween } = await import("@rein/tools/files/hunks");
      const { restorations, skipped } = planRewind(session.transcript, promptUuid);
      const result: RewindResult = { filesChanged: [], insertions: 0, deletions: 0, skipped };
      for (const { path, current, restored } of restorations) {
        try {
          if (!dryRun) {
            // A rewind is a change like any other, so a later one can start from it.
            keepCheckpoint(session, path, current, restored);
            if (restored) replaceFile(path, restored);
            else rmSync(path);
          }
        } catch (error) {
          skipped.push({ path, reason: messageOf(error) });
          continue;
        }
        const lines = hunksBetween(String(current ?? ""), String(restored ?? ""), runtime.config.limits).flatMap(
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
