import { type Hunk, sharedEnds } from "@rein/core";
import type { Limits } from "@rein/settings";
import { structuredPatch } from "diff";
import { offsetsOf } from "./replace-text.ts";

const CONTEXT_LINES = 3;
/** More than the context, since the diff may place a change among equal lines a little further on. */
const KEPT_LINES = 50;

export function hunksBetween(before: string, after: string, limits: Limits): Hunk[] {
  const [old, updated] = [before.replaceAll("\r\n", "\n"), after.replaceAll("\r\n", "\n")];
  const { from, tail, skippedLines } = changedPart(old, updated);
  const part = (text: string): string => text.slice(from, text.length - tail);
  return hunksOfWhole(part(old), part(updated), limits).map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + skippedLines,
    newStart: hunk.newStart + skippedLines,
  }));
}

/** The lines that differ, with their context. Splitting all of a large file into lines takes many times its size. */
function changedPart(old: string, updated: string): { from: number; tail: number; skippedLines: number } {
  const shared = sharedEnds(old, updated);
  let from = shared.start;
  let to = old.length - shared.end;
  for (let line = 0; line < KEPT_LINES; line++) {
    from = from > 1 ? old.lastIndexOf("\n", from - 2) + 1 : 0;
    to = old.indexOf("\n", to) + 1 || old.length;
  }
  return { from, tail: old.length - to, skippedLines: offsetsOf(old.slice(0, from), "\n").length };
}

function hunksOfWhole(old: string, updated: string, limits: Limits): Hunk[] {
  const options = { context: CONTEXT_LINES, timeout: limits.diffTimeoutMs };
  const patch = old && updated ? structuredPatch("", "", old, updated, undefined, undefined, options) : undefined;
  if (patch) return patch.hunks;

  const [removed, added] = [marked("-", old), marked("+", updated)];
  const lines = removed.concat(added);
  return lines.length === 0
    ? []
    : [{ oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }];
}

function marked(mark: string, text: string): string[] {
  return text
    ? text
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => mark + line)
    : [];
}
