import { type Entry, plural } from "@rein/core";
import { type Line, parseLine, type Snapshot } from "./format.ts";
import type { LogFile } from "./log-file.ts";

export interface Branch {
  entries: Entry[];
  /** What held before the first of `entries`. */
  snapshot?: Snapshot;
  warnings: string[];
}

/**
 * The current branch of a transcript. The order of the lines decides, and only a rewind line leaves any out, so a
 * broken `parentUuid` loses nothing. `live` stops at the latest compaction; `as-sent` keeps undone ones in place.
 */
export function readBranch(log: LogFile, extent: "live" | "whole" | "as-sent"): Branch {
  const branch: Branch = { entries: [], warnings: [] };
  const undone = new Set<string>();
  let later: Entry | undefined;
  let gaps = 0;
  for (const line of followRewinds(log, branch.warnings)) {
    const { snapshot, ...entry } = line;
    if (later && later.parentUuid !== entry.uuid) gaps++;
    later = entry;
    if (entry.type === "undo" && extent !== "as-sent") undone.add(entry.compactionUuid);
    if (undone.has(entry.uuid)) continue;
    branch.entries.push(entry);
    if (extent === "live" && snapshot) {
      branch.snapshot = snapshot;
      break;
    }
  }
  if (!branch.snapshot && later?.parentUuid) gaps++;
  if (gaps > 0) {
    branch.warnings.push(`Repaired ${plural(gaps, "broken link")} in ${log.path}: every readable entry was kept.`);
  }
  branch.entries.reverse();
  return branch;
}

function* followRewinds(log: LogFile, warnings: string[]): Generator<Exclude<Line, { type: "rewind" }>> {
  let position = 0;
  let resumeAfter = 0;
  let abandoned: { before: string; position: number } | undefined;
  do {
    // A rewind whose target is damaged is ignored: the reading starts again just past it.
    resumeAfter = abandoned?.position ?? 0;
    abandoned = undefined;
    position = 0;
    for (const text of log.linesBackwards()) {
      if (++position <= resumeAfter || !/\S/.test(text)) continue;
      const line = parseLine(text, log.path);
      if (!line) {
        if (position === 1) warnings.push(`The last line of ${log.path} was cut short, and is left out.`);
      } else if (abandoned) {
        if (line.uuid === abandoned.before) abandoned = undefined;
      } else if (line.type === "rewind") abandoned = { before: line.before, position };
      else yield line;
    }
  } while (abandoned);
}
