import type { Hunk } from "@rein/core";
import type { Limits } from "@rein/settings";
import { structuredPatch } from "diff";

export function hunksBetween(before: string, after: string, limits: Limits): Hunk[] {
  const [old, updated] = [before.replaceAll("\r\n", "\n"), after.replaceAll("\r\n", "\n")];
  const options = { context: 3, timeout: limits.diffTimeoutMs };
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
