import { lstatSync, readFileSync } from "node:fs";
import { errorCode, messageOf, type Transcript, UserError } from "@rein/core";
import { realPath } from "@rein/settings";
import * as z from "zod";
import { hashOf, STATE_KEY } from "./keep.ts";
import { type Splice, undoSplice } from "./splice.ts";

const checkpointSchema = z.object({
  version: z.literal(1),
  path: z.string(),
  /** Hashes of the whole file, or null where there was none. */
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** The file that holds the splice. A fork goes on using its parent's. */
  splice: z.string(),
});
const spliceSchema = z.object({ offset: z.int(), before: z.string(), after: z.string() });
export type Checkpoint = z.infer<typeof checkpointSchema>;

/** Undefined stands for no file. */
export interface Restoration {
  path: string;
  current: Buffer | undefined;
  restored: Buffer | undefined;
}

export interface RewindPlan {
  restorations: Restoration[];
  skipped: { path: string; reason: string }[];
}

/** Works out how to take back every change since a prompt. Nothing is written. */
export function planRewind(transcript: Transcript, promptUuid: string): RewindPlan {
  const history = transcript.history();
  const start = history.findIndex(({ uuid }) => uuid === promptUuid);
  if (start < 0) throw new UserError(`This conversation has no message ${promptUuid}. Pick one that it holds.`);
  const checkpoints = history.slice(start).flatMap((entry) => {
    if (entry.type !== "state" || entry.key !== STATE_KEY) return [];
    const { data } = checkpointSchema.safeParse(entry.value);
    if (!data)
      throw new UserError("This conversation has checkpoints in another format. Update rein to rewind its files.");
    return [data];
  });

  const plan: RewindPlan = { restorations: [], skipped: [] };
  for (const [path, changes] of Map.groupBy(checkpoints, (checkpoint) => checkpoint.path)) {
    try {
      const current = currentContent(path);
      const now = current?.toString("latin1");
      if (hashOf(now) === changes[0]?.before) continue;
      const then = changes.reduceRight(undo, now);
      if (then !== now)
        plan.restorations.push({ path, current, restored: then === undefined ? then : Buffer.from(then, "latin1") });
    } catch (error) {
      plan.skipped.push({
        path,
        reason: errorCode(error) === "ENOENT" ? "its checkpoint was deleted" : messageOf(error),
      });
    }
  }
  return plan;
}

function currentContent(path: string): Buffer | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || realPath(path) !== path) throw new Error("something else has taken its place");
  return readFileSync(path);
}

function undo(content: string | undefined, checkpoint: Checkpoint): string | undefined {
  const hash = hashOf(content);
  // The write failed, or it has been taken back already.
  if (hash === checkpoint.before) return content;
  const untouched = hash === checkpoint.after;
  if (untouched && checkpoint.before === null) return undefined;
  if (!untouched && content === undefined) throw new Error("it was deleted since");
  const undone = checkpoint.before === null ? undefined : undoSplice(content ?? "", readSplice(checkpoint), untouched);
  if (undone === undefined) throw new Error("it has other changes that would be lost");
  return undone;
}

function readSplice({ splice }: Checkpoint): Splice {
  return spliceSchema.parse(JSON.parse(Buffer.from(Bun.gunzipSync(readFileSync(splice))).toString()));
}
