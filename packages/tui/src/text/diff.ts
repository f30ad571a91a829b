import { basename } from "node:path";
import { type FileDiff, type Hunk, printable } from "@rein/core";
import { highlight } from "./highlight.ts";
import { expandTabs, moreLines, pad, width, wrap } from "./layout.ts";
import type { Page } from "./markdown.ts";
import { addedEmphasis, addedTint, green, muted, red, removedEmphasis, removedTint, type Style } from "./style.ts";

const SIDES: Record<string, { style: Style; tint: Style; emphasis: Style }> = {
  "+": { style: green, tint: addedTint, emphasis: addedEmphasis },
  "-": { style: red, tint: removedTint, emphasis: removedEmphasis },
};

export function countChanges({ hunks }: FileDiff): { added: number; removed: number } {
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  return { added: count("+"), removed: count("-") };
}

export function describeChanges(diff: FileDiff): string {
  const { added, removed } = countChanges(diff);
  return [added && green(`+${added}`), removed && red(`-${removed}`)].filter(Boolean).join(" ");
}

export interface DiffOptions {
  maxLines?: number;
  /** Makes the file's text safe to print. */
  clean?: (text: string) => string;
}

export function renderDiff(diff: FileDiff, page: Page, options: DiffOptions = {}): string[] {
  const { maxLines = Infinity, clean = printable } = options;
  const last = diff.hunks.at(-1);
  const digits = last ? `${Math.max(last.oldStart + last.oldLines, last.newStart + last.newLines)}`.length : 1;
  const language = basename(diff.path).split(".").at(-1) ?? "";
  const rows: { text: string; tint?: Style }[] = [];
  let left = maxLines;

  for (const hunk of diff.hunks) {
    if (left > 0 && rows.length > 0) rows.push({ text: muted("⋮".padStart(digits)) });
    const lines = numbered(hunk);
    const shown = lines.slice(0, Math.max(0, left));
    left -= lines.length;
    const source = shown.map(({ text }) => expandTabs(clean(text.replace(/\r$/, ""))));
    const code = highlight(source.join("\n"), language, page.limits.highlightMaxChars);
    const partners = pairReplacements(shown.map(({ sign }) => sign).join(""));
    for (const [index, { sign, number }] of shown.entries()) {
      const side = SIDES[sign];
      const first = (side?.style ?? muted)(`${`${number}`.padStart(digits)} ${sign} `);
      const [line = "", partner] = [source[index], source[partners.get(index) ?? -1]];
      let painted = code[index] ?? "";
      // Without a tint, the side's colour says more than the syntax does.
      if (side?.tint(" ") === " ") painted = side.style(line);
      else if (side && partner) painted = emphasize(painted, changedColumns(line, partner), side.emphasis);
      for (const text of wrap(painted, page.columns - 3, { first, exact: true })) rows.push({ text, tint: side?.tint });
    }
  }
  const widest = rows.reduce((most, { text }) => Math.max(most, width(text)), 0);
  const drawn = rows.map(({ text, tint }) => `  ${tint ? tint(pad(text, widest + 1)) : text}`);
  return left < 0 ? [...drawn, `  ${moreLines(-left)}`] : drawn;
}

/** For each line of a run that is replaced line for line, the index of the line on the other side. */
function pairReplacements(signs: string): Map<number, number> {
  const partners = new Map<number, number>();
  for (const { 1: removed = "", 2: added = "", index } of signs.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + added.length; at++)
      partners.set(at, at + added.length).set(at + added.length, at);
  }
  return partners;
}

/** The columns between the words that two lines share at each end. None, if they share next to nothing. */
function changedColumns(line: string, other: string): [from: number, to: number] {
  const [mine = [], theirs = []] = [line, other].map((text) => text.match(/\w+|\W\p{M}*/gu) ?? []);
  const shortest = Math.min(mine.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && mine[head] === theirs[head]) head++;
  while (head + tail < shortest && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const [before, after] = [mine.slice(0, head).join(""), mine.slice(mine.length - tail).join("")];
  const isAlike = (before + after).trim().length * 4 > Math.max(line.trim().length, other.trim().length);
  return isAlike ? [width(before), width(line) - width(after)] : [0, 0];
}

function emphasize(line: string, [from, to]: [number, number], style: Style): string {
  if (from >= to) return line;
  const parts = [Bun.sliceAnsi(line, 0, from), style(Bun.sliceAnsi(line, from, to)), Bun.sliceAnsi(line, to)].join("");
  // Slices go by columns, and a change that is up for approval must lose no character to that.
  return Bun.stripANSI(parts) === Bun.stripANSI(line) ? parts : line;
}

function numbered({ lines, oldStart, newStart }: Hunk): { sign: string; number: number; text: string }[] {
  let [before, after] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => {
      const sign = line[0] === "+" || line[0] === "-" ? line[0] : " ";
      const number = sign === "-" ? before : after;
      if (sign !== "+") before++;
      if (sign !== "-") after++;
      return { sign, number, text: line.slice(1) };
    });
}
